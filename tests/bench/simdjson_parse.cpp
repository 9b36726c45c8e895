// Parses the JSON Lines on stdin with simdjson, and does nothing more: the fastest known baseline.
#include <cstring>
#include <simdjson.h>
#include <unistd.h>
#include <vector>

int main() {
  const size_t room = 1 << 20;
  std::vector<char> text(room + simdjson::SIMDJSON_PADDING);
  simdjson::dom::parser parser;
  size_t held = 0;
  for (ssize_t got; (got = read(STDIN_FILENO, text.data() + held, room - held)) > 0;) {
    held += static_cast<size_t>(got);
    size_t lines = held;
    while (lines > 0 && text[lines - 1] != '\n')
      lines--;
    simdjson::dom::document_stream documents;
    if (parser.parse_many(text.data(), lines, room).get(documents))
      return 1;
    for (auto document : documents)
      if (document.error())
        return 1;
    held -= lines;
    std::memmove(text.data(), text.data() + lines, held);
  }
  return held != 0;
}
