#include "tools/bench/key_picker.h"

#include <gmock/gmock.h>

#include <set>

namespace hitd::bench {
namespace {

using ::testing::Each;
using ::testing::Gt;

std::vector<uint32_t> Pick(KeyPicker& picker, uint32_t connection, size_t count) {
  std::vector<uint32_t> keys(count);
  keys.resize(picker.Pick(connection, keys).size());
  return keys;
}

class RandomKeysTest : public ::testing::TestWithParam<Distribution> {
 protected:
  Workload workload_ = {.keys = {.count = 1000}, .distribution = GetParam()};
};

TEST_P(RandomKeysTest, ReachEveryKey) {
  KeyPicker picker(workload_);
  std::vector<int> hits(workload_.keys.count);
  for (const uint32_t key : Pick(picker, 0, 200'000)) ++hits.at(key);
  EXPECT_THAT(hits, Each(Gt(0)));
}

TEST_P(RandomKeysTest, RepeatWhateverTheRoundsAndTheOtherConnections) {
  KeyPicker in_rounds(workload_);
  std::vector<uint32_t> keys;
  for (int round = 0; round < 10; ++round) {
    Pick(in_rounds, 0, 3);
    for (const uint32_t key : Pick(in_rounds, 1, 7)) keys.push_back(key);
  }
  KeyPicker at_once(workload_);
  EXPECT_EQ(Pick(at_once, 1, keys.size()), keys);
}

TEST_P(RandomKeysTest, DifferByConnectionAndSeed) {
  std::set<std::vector<uint32_t>> streams;
  for (workload_.seed = 1; workload_.seed <= 2; ++workload_.seed) {
    KeyPicker picker(workload_);
    for (const uint32_t connection : {0, 1, 2}) streams.insert(Pick(picker, connection, 20));
  }
  EXPECT_EQ(streams.size(), 6);
}

INSTANTIATE_TEST_SUITE_P(, RandomKeysTest,
                         ::testing::Values(Distribution::kUniform, Distribution::kZipf),
                         [](const auto& test) { return test.index == 0 ? "Uniform" : "Zipf"; });

TEST(KeyPickerTest, EachOnceSharesOutEveryKeyAndThenEnds) {
  for (uint32_t count = 1; count <= 200; ++count) {
    KeyPicker picker(
        {.keys = {.count = count}, .distribution = Distribution::kEachOnce, .connections = 3});
    std::vector<int> hits(count);
    for (const uint32_t connection : {0, 1, 2, 2, 1, 0}) {
      for (const uint32_t key : Pick(picker, connection, 40)) ++hits.at(key);
    }
    ASSERT_THAT(hits, Each(1)) << count << " keys";
  }
}

}  // namespace
}  // namespace hitd::bench
