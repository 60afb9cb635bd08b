// Numbers as people write them: with a decimal point or comma, thousands, or a currency sign.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace nucleate::io {

enum class CellKind {
  blank,   ///< Empty, or a word for that, such as NA.
  number,  ///< Under some notation.
  date,
  text,
};

/// These take a field, which may be in quotes.
CellKind kind_of(std::string_view field);
bool is_number(std::string_view field);
bool is_missing(std::string_view field);
std::optional<std::size_t> whole_number(std::string_view field);

std::string lower_case(std::string_view text);

/// What a file's cells prove about its decimal mark. A cell that the proof does not cover is an
/// error, never a guess.
class Notation {
 public:
  explicit Notation(char separator = ' ') : separator_(separator) {}

  void observe(std::string_view field);
  /// Takes in what one column's cells proved.
  void merge(const Notation& column);
  /// Overrules all that.
  void declare(char mark);

  /// The decimal mark, or 0 if even a number with just that one needs `read`.
  char certain_mark() const {
    return is_plain() ? '.' : uses_comma() && separator_ != ',' ? ',' : '\0';
  }
  /// NaN for a blank. `column` counts from 0.
  double read(std::string_view field, std::size_t line, std::size_t column) const;

 private:
  bool uses_comma() const { return has_comma_ && !has_point_; }
  /// Whether 1.234 is simply that.
  bool is_plain() const { return !uses_comma() && (has_point_ || !doubts_dots_); }

  char separator_;
  bool has_point_ = false;
  bool has_comma_ = false;
  bool has_groups_ = false;  ///< Of thousands, by the mark that is not the decimal one.
  bool has_unclear_dot_ = false;
  bool doubts_dots_ = false;
};

}  // namespace nucleate::io
