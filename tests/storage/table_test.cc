#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "storage/fold/sorted_entries.h"
#include "storage/table/memory_table.h"

namespace hitd {
namespace {

using Name = std::pair<Space, std::string>;

// Names that share long prefixes, hold zeros, and end at every length.
Name RandomName(std::mt19937& random) {
  std::string name(random() % 3 * 7, 'p');
  for (size_t size = random() % 10; size > 0; --size) name += "\0a\xff"[random() % 3];
  return {random() % 2 == 0 ? 0 : kWriterSpace, name};
}

Value RandomValue(std::mt19937& random) {
  static const std::string kText(100, 't');
  const Attributes attributes = random() % 4 == 0 ? Attributes{1, random(), 7} : Attributes{};
  switch (random() % 4) {
    case 0:
      return {};
    case 1:
      return Value::Bytes(std::string_view(kText).substr(random() % 101), attributes);
    default:
      return Value::Counter(static_cast<int64_t>(random()) - 1000, attributes);
  }
}

TEST(MemoryTable, AgreesWithAMapThroughGrowthAndSweeps) {
  std::mt19937 random(1);
  MemoryTable table(4096);
  std::map<Name, Value> model;
  for (int step = 0; step < 200'000; ++step) {
    const Name name = RandomName(random);
    const Key key(name.first, name.second);
    Entry* entry = table.Find(key);
    ASSERT_EQ(entry != nullptr, model.contains(name)) << "step " << step;
    ASSERT_TRUE(entry == nullptr || entry->value() == model[name]) << "step " << step;
    table.Assign(key, entry, model[name] = RandomValue(random));
    if (step % 100 != 0) continue;
    table.Sweep(random() % 200, [&](const Entry& passed) {
      return random() % 4 != 0 || model.erase({passed.space, std::string(passed.name())}) == 0;
    });
  }
  EXPECT_GT(model.size(), 10'000U);

  std::vector<std::pair<Name, Value>> sorted;
  for (const SortedEntry& item : SortEntries(table)) {
    sorted.emplace_back(Name(item.entry->space, item.entry->name()), item.entry->value());
  }
  EXPECT_TRUE(sorted == decltype(sorted)(model.begin(), model.end()));

  table.Sweep(SIZE_MAX, [](const Entry&) { return false; });
  EXPECT_EQ(table.size() + table.content_bytes() + table.garbage_bytes(), 0U);
  while (table.ContinueResize(1)) {
  }
  EXPECT_EQ(table.memory_bytes(), MemoryTable().memory_bytes());
}

TEST(MemoryTable, AValueMayBorrowFromTheEntryThatItReplaces) {
  MemoryTable table;
  const Key key(0, "k");
  Entry& entry = table.Assign(key, nullptr, Value::Bytes("content"));
  const Attributes attributes{.expires_at_ms = 5};
  EXPECT_EQ(table.Assign(key, &entry, Value::Bytes(entry.bytes(), attributes)).value(),
            Value::Bytes("content", attributes));
}

TEST(SameBytes, SeesADifferenceInEveryPlace) {
  for (size_t size = 0; size < 40; ++size) {
    const std::string name(size, 'a');
    EXPECT_TRUE(SameBytes(name, std::string(name)));
    EXPECT_FALSE(SameBytes(name, name + 'a'));
    for (size_t at = 0; at < size; ++at) {
      std::string other = name;
      other[at] = 'b';
      EXPECT_FALSE(SameBytes(name, other)) << size << " " << at;
    }
  }
}

}  // namespace
}  // namespace hitd
