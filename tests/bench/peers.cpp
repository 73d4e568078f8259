// The sales by country as a user would program them on Expat or pugixml, for scripts/benchmark.py.
//   peers expat|pugixml FILE
#include <expat.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace {

struct Sales {
  std::map<std::string, double, std::less<>> by_country;
  double* current = nullptr;
};

void on_element(void* data, const char* name, const char** attributes) {
  Sales& sales = *static_cast<Sales*>(data);
  if (name == std::string_view("country")) sales.current = &sales.by_country[attributes[1]];
  if (name == std::string_view("sales")) *sales.current += std::strtod(attributes[1], nullptr);
}

bool with_expat(const char* path, Sales& sales) {
  constexpr int block = 1 << 18;
  XML_Parser parser = XML_ParserCreate(nullptr);
  XML_SetUserData(parser, &sales);
  XML_SetStartElementHandler(parser, on_element);
  std::FILE* file = std::fopen(path, "rb");
  for (int got = 1; got > 0 && file != nullptr;) {
    got = static_cast<int>(std::fread(XML_GetBuffer(parser, block), 1, block, file));
    if (XML_ParseBuffer(parser, got, got == 0 ? 1 : 0) != XML_STATUS_OK) return false;
  }
  return file != nullptr;
}

bool with_pugixml(const char* path, Sales& sales) {
  pugi::xml_document document;
  if (!document.load_file(path)) return false;
  for (const pugi::xml_node order : document.document_element().children("order")) {
    sales.by_country[order.child("country").attribute("name").value()] +=
        order.child("sales").attribute("value").as_double();
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) {
  Sales sales;
  if (count != 3 || !(arguments[1] == std::string_view("expat") ? with_expat : with_pugixml)(arguments[2], sales))
    return 1;
  for (const auto& [country, sum] : sales.by_country) std::printf("%s %.2f\n", country.c_str(), sum);
}
