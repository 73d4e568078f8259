#include "support/events.hpp"

#include "base/fail.hpp"
#include "xml/decode.hpp"
#include "xml/expat.hpp"

namespace statsreduce::test {
namespace {

struct Events {
  std::string list;
  std::string text;
  bool incomplete = false;

  void add(std::string_view event) {
    if (!text.empty()) list += '"' + std::exchange(text, {}) + kEventEnd;
    list.append(event).push_back(kEventEnd);
  }
};

Events& events_of(void* data) { return *static_cast<Events*>(data); }

}  // namespace

std::optional<std::string> expat_events(std::string_view xml) {
  Events events;
  const ExpatParser parser = own_parser(XML_ParserCreate(nullptr));
  XML_SetUserData(parser.get(), &events);
  XML_SetParamEntityParsing(parser.get(), XML_PARAM_ENTITY_PARSING_ALWAYS);
  XML_SetElementHandler(
      parser.get(),
      [](void* data, const char* name, const char** attributes) {
        events_of(data).add(std::string("(") + name);
        for (; *attributes != nullptr; attributes += 2)
          events_of(data).add(fmt::format("@{}={}", attributes[0], attributes[1]));
      },
      [](void* data, const char*) { events_of(data).add(")"); });
  XML_SetCharacterDataHandler(parser.get(), [](void* data, const char* text, int length) {
    events_of(data).text.append(text, static_cast<std::size_t>(length));
  });
  XML_SetSkippedEntityHandler(parser.get(), [](void* data, const char*, int) { events_of(data).incomplete = true; });
  XML_SetExternalEntityRefHandler(parser.get(), [](XML_Parser, const char*, const char*, const char*, const char*) {
    return int{XML_STATUS_ERROR};
  });
  if (XML_Parse(parser.get(), xml.data(), static_cast<int>(xml.size()), XML_TRUE) != XML_STATUS_OK || events.incomplete)
    return std::nullopt;
  return events.list;
}

bool expat_accepts(std::string_view xml) {
  return XML_Parse(own_parser(XML_ParserCreate(nullptr)).get(), xml.data(), static_cast<int>(xml.size()), XML_TRUE) ==
         XML_STATUS_OK;
}

std::string scanner_events(const std::string& xml, const ScanSettings& settings, std::size_t capacity) {
  MemorySource memory(xml);
  Lookahead bytes(memory);
  Member member{"", bytes, {}, ""};
  Automaton automaton;
  automaton.set_capacity(capacity);
  ValueObserver observer;
  Scanner scanner(automaton, settings);
  scanner.set_observer(observer);
  try {
    scanner.open(member, "test.xml");
  } catch (const ReadError& error) {
    fail(Fault::input, "test.xml: {}", error.what());
  }
  Events events;
  std::string scratch;
  for (bool more = true; more;) {
    more = scanner.advance() != Scanner::Reached::input_end;
    const std::string_view window = scanner.window();
    for (const Token& token : scanner.tape()) {
      const Transition& transition = *token.transition;
      std::size_t text_begin = token.begin;
      if (transition.from->in_tag()) {
        events.add(
            transition.field->name + '=' +
            std::string(decode(window.substr(token.begin, token.end - token.begin), Quoting::attribute, scratch)));
      }
      for (const Op& op : transition.ops) {
        if (op.kind == Op::open || op.kind == Op::close) {
          events.text +=
              decode(window.substr(text_begin, token.end + op.begin - text_begin), Quoting::content, scratch);
          events.add(op.kind == Op::open ? '(' + op.path->name : ")");
        }
        text_begin = token.end + op.end;
      }
    }
    scanner.release(scanner.tape().size(), scanner.position());
    if (automaton.is_full()) automaton.forget({}, scanner.state());
  }
  return events.list;
}

}  // namespace statsreduce::test
