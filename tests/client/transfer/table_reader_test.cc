#include "client/cli/transfer/tables/table_reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace hitd {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;

// "key=total" for each row, or else the message.
std::string Read(const std::string& bytes, const TableOptions& options = {},
                 const std::string& encoding = "") {
  absl::StatusOr<File> file = File::Temporary();
  EXPECT_TRUE(file->Write(bytes).ok());
  auto lines = LineReader::Open("/proc/self/fd/" + std::to_string(file->fd()), encoding);
  if (!lines.ok()) return std::string(lines.status().message());
  std::string rows;
  Remarks remarks;
  const auto sink = [&rows](const Row& row) {
    rows.append(rows.empty() ? "" : " ").append(row.key).append("=") += std::to_string(row.total);
    return absl::OkStatus();
  };
  const absl::Status status = ReadTable(*lines, options, sink, remarks);
  return status.ok() ? rows : std::string(status.message());
}

std::string AsUtf16(const std::u16string& text) {
  return {reinterpret_cast<const char*>(text.data()), text.size() * 2};
}

TEST(TableReader, ReadsTheSameTableHoweverItWasSaved) {
  for (const std::string& file : {
           "é,1234\nb,2\n"s,
           "key,count\né,1234\nb,2"s,
           "\ufeffKey;Count\r\né;1234\r\nb;2\r\n"s,
           "key,count\ré,1234\rb,2\r"s,
           "sep=;\né;1234\nb;2\n"s,
           "é\t1234\nb\t2\n"s,
           "é|1234\nb|2\n"s,
           "Seite;Aufrufe\n\xe9;1\xa0"
           "234\nb;2\n"s,
           AsUtf16(u"\ufeffkey\tcount\r\né\t1234\r\nb\t2\r\n"),
           "Hits, January\nExported:,2027-01-02\n\nkey,count\né,1234\nb,2\n"s,
           "Report,\n,\nWhat,How often\né,1234\n,\n\n  \nb,2\n\n"s,
           "1234,é\n2,b\n"s,
           "id,hits,note,url\n1,1234,,é\n2,2,\"x\ny\",b\n"s,
           ",key,count,\n,é,1234,\n,b,2,\n"s,
           "\"key\",\"count\"\n\"é\",\"1,234\"\n\"b\",\"2\"\n"s,
           "\"key\"\t\"count\"\n\"é\"\t1234\n\"b\"\t2\n"s,
           "key , count\n é , 1234\n b , +2\n"s,
           "é;1.234,00\nb;2,00\n"s,
           "é;1'234\nb;2\n"s,
           "path\tSUM(n)\né\t1234.0000\nc\tNULL\nb\t2.0000\n"s,
           "key,count\né,1234\nkey,count\nb,2\n"s,
       }) {
    EXPECT_EQ(Read(file), "é=1234 b=2") << file;
  }
}

TEST(TableReader, KeepsKeysExact) {
  EXPECT_EQ(Read("user,plays\n007,1\n12,2\n"), "007=1 12=2");
  EXPECT_EQ(Read("Key,Total,Expires At\n\\x41,1,\nb,2,\ntotal,3,\n"), "A=1 b=2 total=3");
  EXPECT_EQ(Read("count,id\n1,7\n"), "7=1");
  EXPECT_EQ(Read("a,b;c\t1\n"), "a,b;c=1");
  EXPECT_EQ(Read("\" a\"\"b\r\nc\",1\n5\" disk,2\n"), " a\"b\r\nc=1 5\" disk=2");
  EXPECT_EQ(Read("C:\\x64\\new,1\n'tis,2\n'=a,3\n"), "C:\\x64\\new=1 'tis=2 =a=3");
  EXPECT_EQ(Read("k\tn\na\\tb\\nc\\\\n\\0\t1\n\"q\" \t2\n"), "a\tb\nc\\n\0=1 \"q\" =2"s);
  EXPECT_EQ(Read("dir\\new\t1\ndir\\old\t2\n"), "dir\\new=1 dir\\old=2");
}

TEST(TableReader, ReadsCountsOfAnyLocale) {
  EXPECT_EQ(Read("a;1.234\nb;1.234.567\n"), "a=1234 b=1234567");
  EXPECT_EQ(Read("a\t12,34,567\nb\t(5)\nc\t−7\nd\t010\n"), "a=1234567 b=-5 c=-7 d=10");
  EXPECT_EQ(Read("a,'-9223372036854775808\n"), "a=-9223372036854775808");
}

TEST(TableReader, NamesTheLineOfWhatIsWrongOrUnclear) {
  const std::pair<std::string, const char*> cases[] = {
      {"a,1\nb,1.234\n", "line 2: in the count \"1.234\""},
      {"a;1\nb;1,000\n", "line 2: in the count \"1,000\""},
      {"a\t1,000\nb\t2,00\n", "line 1: in the count"},
      {"a,1\nb,1.2E+15\n", "line 2: the count \"1.2E+15\" is in scientific"},
      {"a,1\nb,1.5\n", "line 2: the count \"1.5\" is not a whole"},
      {"a,1\nb,12 34\n", "line 2: the count \"12 34\" has its digits"},
      {"a,1\nb,9223372036854775808\n", "line 2: the count \"9223372036854775808\" does not fit"},
      {"a,1\nb,1,234\n", "line 2: it has 3 columns"},
      {"a,n/a\nb,1\nc,2\n", "line 1: the count"},
      {"a,about 5\nb,1\nc,2\n", "--skip-lines 1"},
      {"key,total,expires_at\na,1,\nb,2,\nTotal,3,\n", "line 4: \"Total\" is the sum"},
      {"a,12x\nb,1\n", "line 1: the count"},
      {"url,plays\na,oops\nb,1\n", "line 2: the count"},
      {"a\nb,1\n", "line 1: \"a\" is not a key and a count"},
      {"\"a\nb\",1\nc,\n", "line 3: \"c\" has no count"},
      {"a,1\n,2\n", "line 2: the key is empty"},
      {"a,1\n\"b,2\nc,3\n", "line 2: a quote opens"},
      {"a,1\n\"b\"c,2\n", "line 2: a quote is out of place"},
      {"a,1\nkey,count\nb,2\n", "line 1: it has a count, but stands above"},
      {"url,views,clicks\na,1,2\n", "--count-column"},
      {"id,country,count\n1,fr,2\n", "--key-column"},
      {"a,1\nb,2\nTotal,3\n", "line 3: \"Total\" is the sum"},
      {"k\tn\nNULL\t1\n", "line 2: the key NULL"},
      {"k\tn\n\"a\"\t1\nb\t2\n", "line 2: quotes mean"},
      {"a\t1\r\ndir\\new\t1\r\n", "line 2: a backslash means"},
      {"a,1\n\xea\xeb\xfe\xf7,2\n", "line 2: \"\\xea\\xeb\\xfe\\xf7\" is not UTF-8"},
      {"é,1\n\xe9,2\n", "line 2: unlike line 1"},
      {AsUtf16(u"a,1\n"), "--encoding UTF-16LE"},
      {"PK\x03\x04", "save the sheet as CSV"},
      {"", "no rows"},
      {"key,count\n", "no rows"},
  };
  for (const auto& [file, message] : cases) EXPECT_THAT(Read(file), HasSubstr(message)) << file;
}

TEST(TableReader, LetsTheUserDecide) {
  EXPECT_EQ(Read("a,1.000\n", {.thousands_separator = '.'}), "a=1000");
  EXPECT_EQ(Read("a,1.000\n", {.thousands_separator = ','}), "a=1");
  EXPECT_EQ(Read("a;1,5\n", {.delimiter = ','}), "a;1=5");
  EXPECT_EQ(Read("Hits\na,1\n", {.skipped_lines = 1}), "a=1");
  EXPECT_EQ(Read("url,views,clicks\na,1,2\n", {.count_column = "Clicks"}), "a=2");
  EXPECT_EQ(Read("url,2026,2027\na,1,2\n", {.key_column = "url", .count_column = "3"}), "a=2");
  EXPECT_EQ(Read("a,1\nb,2\nTotal,3\n", {.skips_total_row = true}), "a=1 b=2");
  EXPECT_EQ(Read("a,1\nb,2\nTotal,3\n", {.skips_total_row = false}), "a=1 b=2 Total=3");
  EXPECT_EQ(Read("NULL\t1\n\"a\"\t2\n", {.dialect = Dialect::kMysql}), "\"a\"=2");
  EXPECT_EQ(Read("NULL\t1\n\"a\"\t2\n", {.dialect = Dialect::kSpreadsheet}), "NULL=1 a=2");
  EXPECT_EQ(Read("\xea\xeb\xfe\xf7,2\n", {}, "windows-1251"), "ключ=2");
  EXPECT_EQ(Read("\xea\xeb\xfe\xf7,2\n", {}, "bytes"), "\xea\xeb\xfe\xf7=2");
}

TEST(TableReader, DecodesCharactersThatStraddleTwoReads) {
  std::u16string file = u"\ufeff";
  std::string expected;
  for (int i = 0; i < 100'000; ++i) {
    file += u"😀,1\n";
    expected += i == 0 ? "😀=1" : " 😀=1";
  }
  EXPECT_TRUE(Read(AsUtf16(file)) == expected);
}

}  // namespace
}  // namespace hitd
