#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "daemon/commands/command_table.h"
#include "daemon/resp/reply.h"
#include "daemon/resp/request_parser.h"

namespace hitd::daemon {
namespace {

using Outcome = RequestParser::Outcome;
using Strings = std::vector<std::string>;

const ClientLimits kLimits = ClientLimits::For(kDefaultMemoryBytes);

Strings WordsOf(std::string_view request) {
  RequestParser parser(kLimits);
  ParseCursor trickle;
  Words words;
  for (size_t size = 0; size < request.size(); ++size) {
    EXPECT_EQ(parser.Parse(request.substr(0, size), trickle, words), Outcome::kIncomplete) << size;
  }
  EXPECT_EQ(parser.Parse(request, trickle, words), Outcome::kComplete);
  EXPECT_EQ(trickle.offset, request.size());
  return {words.list.begin(), words.list.end()};
}

TEST(RequestParser, ArraysInAnyPieces) {
  EXPECT_EQ(WordsOf("*3\r\n$4\r\nINCR\r\n$0\r\n\r\n$10\r\n\r\n$1\r\n*2\r\n\r\n"),
            (Strings{"INCR", "", "\r\n$1\r\n*2\r\n"}));
  EXPECT_EQ(WordsOf("*0\r\n"), Strings{});
}

TEST(RequestParser, InlineLinesInAnyPieces) {
  EXPECT_EQ(WordsOf(" a\tb  c\r\n"), (Strings{"a", "b", "c"}));
  EXPECT_EQ(WordsOf(R"(pre"a \"b\x41\xZ\t" '\n\'' "")"
                    "\n"),
            (Strings{"prea \"bAxZ\t", "\\n'", ""}));
  EXPECT_EQ(WordsOf("\r\n"), Strings{});
}

TEST(RequestParser, DoesNotRereadWhatItHasPassed) {
  std::string request = "*2\r\n$1\r\na\r\n$1\r\nb\r\n";
  RequestParser parser(kLimits);
  ParseCursor cursor;
  Words words;
  ASSERT_EQ(parser.Parse(std::string_view(request).substr(0, 13), cursor, words),
            Outcome::kIncomplete);
  request.replace(1, 10, 10, '?');
  EXPECT_EQ(parser.Parse(request, cursor, words), Outcome::kComplete);
}

void WriteEveryType(Reply& reply) {
  reply.Array(5);
  reply.Integer(INT64_MIN);
  reply.String("a\r\nb");
  reply.Ok();
  reply.Error("ERR two\r\nlines");
  reply.Map(1);
  reply.String("-7");
  reply.Nil();
}

TEST(Reply, AStoredResultReplaysInEitherProtocol) {
  ByteBuffer stored;
  Reply storing(stored, Reply::Format::kStored);
  WriteEveryType(storing);
  const std::string start =
      "*5\r\n:-9223372036854775808\r\n$4\r\na\r\nb\r\n+OK\r\n-ERR two  lines\r\n";
  for (const auto& [format, rest] : {std::pair(Reply::Format::kResp2, "*2\r\n$2\r\n-7\r\n$-1\r\n"),
                                     std::pair(Reply::Format::kResp3, "%1\r\n$2\r\n-7\r\n_\r\n")}) {
    ByteBuffer out;
    Reply(out, format).Replay(stored.view());
    EXPECT_EQ(out.view(), start + rest);
  }
}

TEST(CommandTable, FindsEachCommandInAnyCaseAndNothingElse) {
  for (const Command* command : AllCommands()) {
    std::string name(command->name);
    EXPECT_EQ(FindCommand(name), command);
    name[0] = static_cast<char>(name[0] - 'a' + 'A');
    EXPECT_EQ(FindCommand(name), command);
    EXPECT_EQ(FindCommand(name + '\0'), nullptr);
  }
  EXPECT_EQ(FindCommand(""), nullptr);
}

}  // namespace
}  // namespace hitd::daemon
