#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "object/ptx.h"

namespace fatwood::object {

// A statement of a PTX module, free of the numbers that the compiler counts through the module.
struct PtxPart {
  enum class Kind : std::uint8_t {
    header,
    external,        // a function that the driver provides
    constant,        // a string or a table of the compiler's, of which every module may have a copy
    variable,        // of which there must be only one
    dynamic_shared,  // its alignment holds for all kernels of a module
    shared,
    function,
    kernel,
    file,         // of line information
    inlined_name  // likewise
  };

  Kind kind = Kind::header;
  std::string name;
  std::string text;
  std::vector<std::string> shared;  // the variables of that kind that a function or a kernel names
  bool has_pointers = false;        // whether it takes a function's address, or calls through one

  friend bool operator==(const PtxPart&, const PtxPart&) = default;
};

// A kernel with all that it refers to, each part after the variables that it needs.
using PtxPiece = std::vector<PtxPart>;

// In a part's text, these stand around a file's name where its number belongs.
inline constexpr char ptx_file_mark = '\1';

// A compiler's PTX, for cutting pieces from. Every member throws Error(damaged) at what it does not understand.
class PtxCutter {
 public:
  // The text must outlive it.
  explicit PtxCutter(std::string_view ptx);

  // The kernels' names, and their text as it stands.
  [[nodiscard]] std::map<std::string_view, std::string_view> kernels() const;
  [[nodiscard]] PtxPiece cut(std::string_view kernel);
  // The piece of all variables that the host can name.
  [[nodiscard]] PtxPiece cut_variables();

 private:
  struct Made {
    PtxPart part;
    std::vector<std::size_t> uses;  // positions of items
    std::vector<PtxPart> notes;     // files and inlined names
  };

  void take_out_shared(std::size_t position);
  void read_debugging_tables();
  [[nodiscard]] const Made& make(std::size_t position);
  void copy_gap(std::string_view gap, Made& made) const;
  [[nodiscard]] PtxPiece cut_from(const std::vector<std::size_t>& roots);

  std::string_view ptx_;
  std::vector<PtxItem> items_;
  std::map<std::string_view, std::size_t> positions_;
  std::map<std::string_view, std::size_t> demoted_;  // where in the text each shared variable would be declared
  std::map<std::string_view, std::string_view> files_;
  std::map<std::string_view, std::string_view> inlined_names_;
  std::map<std::size_t, Made> made_;
};

}  // namespace fatwood::object
