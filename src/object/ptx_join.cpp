#include "object/ptx_join.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"

namespace fatwood::object {
namespace {

using PartKind = PtxPart::Kind;

std::uint64_t alignment_of(const PtxPart& part) { return number_after(part.text, ".align").value_or(1); }

std::string with_file_numbers(std::string_view text, const std::map<std::string, std::size_t, std::less<>>& numbers) {
  std::string result;
  bool is_file = true;
  for (const std::string_view piece : split(text, ptx_file_mark)) {
    is_file = !is_file;
    result += is_file ? std::to_string(numbers.find(piece)->second) : piece;
  }
  return result;
}

}  // namespace

PtxJoiner::PtxJoiner(const PtxPiece& variables, std::span<const PtxPiece* const> kernels) : variables_(variables) {
  const auto add = [&](const PtxPiece& piece) {
    const bool has_pointers = std::ranges::any_of(piece, &PtxPart::has_pointers);
    for (const PtxPart& part : piece) {
      const PtxPart* first = parts_.emplace(part.name, &part).first->second;
      // An optimiser that has seen a variable's uses may have aligned it further.
      const bool yields = &piece == &variables && part.kind == PartKind::variable;
      if (!yields && *first != part) disputed_.insert(part.name);
      if (has_pointers && part.kind == PartKind::function) pointed_to_.insert(part.name);
      for (const std::string& name : part.shared) users_of_shared_[name].insert(part.name);
      if (part.kind == PartKind::dynamic_shared &&
          (most_aligned_ == nullptr || alignment_of(part) > alignment_of(*most_aligned_))) {
        most_aligned_ = &part;
      }
    }
  };
  for (const PtxPiece* kernel : kernels) add(*kernel);
  add(variables);
}

bool PtxJoiner::disagrees(const PtxPiece& kernel) const {
  return std::ranges::any_of(kernel, [&](const PtxPart& part) { return disputed_.contains(part.name); });
}

bool PtxJoiner::needs_variables(const PtxPiece& kernel) const {
  return std::ranges::any_of(kernel, [&](const PtxPart& part) {
    return part.kind == PartKind::variable || part.has_pointers || pointed_to_.contains(part.name);
  });
}

// ptxas aligns each array as strictly as any that is declared before it. They follow a kernel's other shared memory.
bool PtxJoiner::depends_on_order(const PtxPiece& kernel) const {
  constexpr std::uint64_t reserved_bytes = 1024;  // before all else, since sm_90
  const auto is_laxer = [&](const PtxPart& part) {
    return part.kind == PartKind::dynamic_shared && alignment_of(part) < alignment_of(*most_aligned_);
  };
  return std::ranges::any_of(kernel, is_laxer) && (std::ranges::count(kernel, PartKind::shared, &PtxPart::kind) > 0 ||
                                                   alignment_of(*most_aligned_) > reserved_bytes);
}

std::string PtxJoiner::with_own_shared(const PtxPart& code, std::span<const PtxPart* const> parts) const {
  std::string declarations;
  for (const PtxPart* part : parts.first(code.shared.empty() ? 0 : parts.size())) {
    if (part->kind == PartKind::shared && std::ranges::count(code.shared, part->name) > 0 &&
        users_of_shared_.at(part->name).size() == 1) {
      declarations += '\n' + part->text;
    }
  }
  return std::string(code.text).insert(code.text.find('{') + 1, declarations);
}

std::string PtxJoiner::join(std::span<const PtxPiece* const> kernels, bool with_variables) const {
  std::vector<const PtxPart*> parts;
  std::set<std::string_view> seen;
  const auto add = [&](const PtxPart& part) {
    if (seen.insert(part.name).second) parts.push_back(parts_.at(part.name));
  };
  for (const PtxPart& part : variables_) {
    if (with_variables || part.kind == PartKind::header) add(part);
  }
  for (const PtxPiece* kernel : kernels) std::ranges::for_each(*kernel, add);

  std::string head;
  std::string data;
  std::string code;
  std::string files;
  std::string names;
  std::map<std::string, std::size_t, std::less<>> file_numbers;
  for (const PtxPart* part : parts) {
    const PartKind kind = part->kind;
    if (kind == PartKind::header || kind == PartKind::external) {
      head += part->text + '\n';
    } else if (kind == PartKind::function || kind == PartKind::kernel) {
      if (kind == PartKind::function) head += part->text.substr(0, part->text.find('{')) + ";\n";
      code += with_own_shared(*part, parts) + "\n\n";
    } else if (kind == PartKind::file) {
      file_numbers[digest_of(part->name).hex().substr(0, 16)] = file_numbers.size() + 1;
      files += fmt::format(".file {} {}\n", file_numbers.size(), part->name);
    } else if (kind == PartKind::inlined_name) {
      names += fmt::format("{}:\n{}\n", part->name, part->text);
    } else if (kind != PartKind::shared || users_of_shared_.at(part->name).size() > 1) {
      data += part->text + '\n';
    }
  }
  if (most_aligned_ != nullptr) {
    data += fmt::format(".extern .shared .align {} .b8 $alignment[];\n", alignment_of(*most_aligned_));
  }
  if (!names.empty()) files += fmt::format(".section .debug_str\n{{\n{}}}\n", names);
  return head + data + (file_numbers.empty() ? code : with_file_numbers(code, file_numbers)) + files;
}

std::size_t size_of(const PtxPiece& piece) {
  std::size_t size = 0;
  for (const PtxPart& part : piece) size += part.text.size();
  return size;
}

}  // namespace fatwood::object
