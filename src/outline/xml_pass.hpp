#pragma once

#include <memory>
#include <utility>

#include "outline/unit_reader.hpp"
#include "pass/pass.hpp"

// Makes a pass of a `UnitConsumer`. The consumer is constructed from its thread's `UnitReader` and further arguments,
// and has a member `Result finish(Outline&&)`.

namespace statsreduce {

template <class Consumer>
class XmlPieceReader final : public PieceReader {
 public:
  template <class... Arguments>
  explicit XmlPieceReader(const PassSettings& settings, const Arguments&... arguments)
      : units_(settings), consumer_(units_, arguments...) {}

  std::optional<Cut> read(const Piece& piece) override { return units_.read(piece, consumer_); }
  [[nodiscard]] DtdFiles dtd_files() const override { return units_.scanner().dtd_files(); }
  Partial take() override { return box(consumer_.finish(units_.take_outline())); }

 private:
  UnitReader units_;
  Consumer consumer_;
};

/// A reader that only makes the outline.
std::unique_ptr<PieceReader> make_outline_reader(const PassSettings& settings);

/// The pass keeps copies of the `arguments`. Give a large one with `std::cref`.
template <class Consumer, class... Arguments>
auto xml_pass(Arguments... arguments) {
  using Result = decltype(std::declval<Consumer>().finish(Outline()));
  const auto make_reader = [arguments...](const PassSettings& settings) {
    return std::make_unique<XmlPieceReader<Consumer>>(settings, arguments...);
  };
  return PassOf<Result>{{make_reader, make_outline_reader, std::nullopt}};
}

PassOf<Outline> outline_pass();

/// Reads only the sites that have children, to find where those are included.
PassOf<Outline> inclusion_pass();

}  // namespace statsreduce
