#include <gtest/gtest.h>

#include "daemon/loop/gathering.h"
#include "daemon/net/one_way_meter.h"
#include "daemon/net/outbox.h"

namespace hitd::daemon {
namespace {

using std::chrono::microseconds;

void Add(Outbox& outbox, std::string_view reply, uint64_t sequence) {
  const size_t offset = outbox.bytes().size();
  outbox.bytes().Append(reply);
  outbox.Hold(offset, sequence);
}

// One read in each of 200 milliseconds.
OneWayMeter AfterReads(size_t requests, size_t size_bytes) {
  OneWayMeter meter;
  for (uint64_t now_ms = 0; now_ms < 200; ++now_ms) meter.NoteRead(requests, size_bytes, now_ms);
  return meter;
}

TEST(OneWayMeter, OnlyALightSenderIsATrickle) {
  EXPECT_TRUE(AfterReads(2, 70).is_trickle());
  EXPECT_FALSE(AfterReads(50, 350).is_trickle());
  EXPECT_FALSE(AfterReads(1, 16000).is_trickle());
}

TEST(OneWayMeter, AReplyOrABurstEndsATrickle) {
  OneWayMeter answered = AfterReads(2, 70);
  answered.NoteReply();
  answered.NoteRead(2, 70, 1000);
  EXPECT_FALSE(answered.is_trickle());

  OneWayMeter bursting = AfterReads(2, 70);
  bursting.NoteRead(270, 1890, 200);
  EXPECT_FALSE(bursting.is_trickle());
}

TEST(Outbox, RepliesLeaveInOrderAsTheirFramesAreAcknowledged) {
  Outbox outbox;
  Add(outbox, "settled ", 0);
  Add(outbox, "five ", 5);
  Add(outbox, "three ", 3);
  Add(outbox, "six", 6);
  EXPECT_EQ(outbox.Release(4), "settled ");
  outbox.MarkSent(3);
  EXPECT_EQ(outbox.Release(5), "tled five three ");
  outbox.MarkSent(14);
  EXPECT_EQ(outbox.Release(5), "e ");
  EXPECT_EQ(outbox.Release(6), "e six");
  outbox.MarkSent(5);
  EXPECT_TRUE(outbox.empty());
}

TEST(Gathering, ALoneClientNeverWaits) {
  Gathering gathering;
  gathering.Restart(1);
  EXPECT_FALSE(gathering.ShouldWait(1, Instant(std::chrono::hours(1))));
}

TEST(Gathering, WaitsWhileClientsKeepComingButNotForLong) {
  Instant now(std::chrono::hours(1));
  Gathering gathering;
  gathering.Restart(50);
  EXPECT_TRUE(gathering.ShouldWait(1, now));
  EXPECT_FALSE(gathering.ShouldWait(1, now += microseconds(20)));

  gathering.Restart(50);
  size_t writers = 1;
  while (writers < 1000 && gathering.ShouldWait(writers, now += microseconds(2))) ++writers;
  EXPECT_EQ(writers, 101U);
}

}  // namespace
}  // namespace hitd::daemon
