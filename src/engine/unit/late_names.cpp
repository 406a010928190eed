#include "engine/unit/late_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/cpp_text.h"
#include "base/system.h"
#include "base/text.h"
#include "engine/steps/text_keys.h"
#include "engine/unit/compile_sliced.h"
#include "engine/unit/plain_binding.h"
#include "engine/unit/restored_view.h"
#include "engine/unit/spellings.h"
#include "object/patch.h"
#include "plan/module_name.h"

namespace fatwood {
namespace {

// No name that is to take its place may be longer.
constexpr std::string_view nameless_module =
    "fatwood_module_whose_name_is_written_into_the_object_after_the_compile_and_is_no_longer_than_this_one_is_here";

// What PYBIND11_MODULE puts before the name.
constexpr auto name_prefixes = std::to_array<std::string_view>(
    {"PyInit_", "pybind11_init_", "pybind11_exec_", "pybind11_module_def_", "pybind11_module_slots_"});

std::string mangled(std::string_view name) { return fmt::format("{}{}", name.size(), name); }

bool starts_with_tokens(std::string_view text, std::string_view tokens) {
  for (std::string_view token = take_token(tokens); !token.empty(); token = take_token(tokens)) {
    if (take_code_token(text) != token) return false;
  }
  return true;
}

// Whether the token is the name of the enclosing function, and may be more than passed on by assert or a check of
// torch.
bool reads_functions_name(std::string_view last, std::string_view token, std::string_view rest) {
  constexpr auto names =
      std::to_array<std::string_view>({"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__builtin_FUNCTION"});
  if (std::ranges::count(names, token) == 0) return false;
  if (last == "__extension__") return take_code_token(rest) != ")";
  return take_code_token(rest) != "," || !take_code_token(rest).starts_with('"') ||
         !starts_with_tokens(rest, ", static_cast");
}

// The text of a view with the name replaced wherever PYBIND11_MODULE has put it; nothing if that is nowhere. Its string
// must be the one before the module's missing docstring, of which only the address is used.
std::optional<std::string> without_module_name(std::string_view text, std::string_view name) {
  if (find_text(text, fmt::format("PyInit_{}(", name)) == std::string_view::npos) return std::nullopt;
  std::size_t begin = std::string_view::npos;
  for (const std::string_view prefix : name_prefixes) {
    begin = std::min(begin, find_text(text, std::string(prefix).append(name)));
  }
  begin = text.rfind('\n', begin) + 1;
  std::string result;
  reserve_apart(result, text.size());
  result = text.substr(0, begin);
  const std::string quoted = fmt::format("\"{}\"", name);
  int strings = 0;
  std::string_view last;
  for (std::string_view rest = text.substr(begin); !rest.empty();) {
    const std::string_view before = rest;
    const std::string_view token = take_code_token(rest);
    result += before.substr(0, before.size() - rest.size());
    if (reads_functions_name(last, token, rest)) return std::nullopt;
    const auto is_named = [&](std::string_view prefix) {
      return token.starts_with(prefix) && token.substr(prefix.size()) == name;
    };
    if (std::ranges::any_of(name_prefixes, is_named)) {
      result.replace(result.size() - name.size(), name.size(), nameless_module);
    } else if (token == quoted && (last == "," || last == "(") && starts_with_tokens(rest, ", nullptr")) {
      ++strings;
      result.replace(result.size() - name.size() - 1, name.size(), nameless_module);
    }
    last = token;
  }
  return strings == 1 ? std::optional(std::move(result)) : std::nullopt;
}

// Where the last header ends; npos if there is none.
std::size_t end_of_headers(const Unit& unit) {
  return unit.views.at(0).text.rfind(quote_file_name(unit.source.path.native()) + " 2\n");
}

// Whether no macro has touched the declarations.
bool is_as_written(const PlainBinding& binding, const Unit& unit) {
  if (end_of_headers(unit) == std::string_view::npos) return false;
  std::string_view rest = std::string_view(unit.views.at(0).text).substr(end_of_headers(unit));
  take_line(rest);
  return starts_with_tokens(rest, binding.declarations) && std::ranges::none_of(binding.parameters, slicer::is_keyword);
}

// As a default argument, it gives the name of the caller.
bool user_asks_for_functions_name(const Session& session, const Unit& unit) {
  return any_occurrence(unit.views.at(0).text, "__builtin_FUNCTION", [&](std::size_t, std::string_view file) {
    return !is_library_file(file, unit, spelled_roots(session.request, unit.plan));
  });
}

class NamelessCompile {
 public:
  NamelessCompile(Session& session, const Unit& unit, std::string_view name, const Cancellation& cancellation)
      : session_(session), unit_(unit), name_(name), cancellation_(cancellation) {}

  std::optional<Compiled> run() {
    const bool judges_layout = std::ranges::any_of(unit_.plan.steps, &Step::judges_layout);
    if (unit_.text != nullptr && unit_.source.language == Language::cxx && !judges_layout) {
      const std::optional<PlainBinding> binding = read_plain_binding(*unit_.text);
      if (auto compiled = binding && is_as_written(*binding, unit_) ? compile_binding(*binding) : std::nullopt) {
        return compiled;
      }
    }
    return compile_module();
  }

 private:
  // With the views of `named`.
  [[nodiscard]] std::optional<Unit> without_name(const Unit& named) const {
    Unit nameless{named.source, named.report, named.plan, {}, named.plan_inputs, named.text};
    for (const Preprocessed& view : named.views) {
      std::optional<std::string> text = without_module_name(view.text, name_);
      if (!text) return std::nullopt;
      Preprocessed& own =
          nameless.views.emplace_back(Preprocessed{.diagnostics = view.diagnostics, .text = std::move(*text)});
      const std::size_t end = view.prefix.empty() ? 0 : view.prefix.back().offset + view.prefix.back().size;
      if (!own.text.starts_with(std::string_view(view.text).substr(0, end))) continue;
      own.prefix = view.prefix;
      own.reused_pieces = view.reused_pieces;
    }
    const auto rename = [&](Arguments& words) {
      std::ranges::replace(words, module_name_flag(name_), module_name_flag(nameless_module));
    };
    for (View& view : nameless.plan.views) rename(view.restored_flags);
    for (Step& step : nameless.plan.steps) rename(step.arguments);
    return nameless;
  }

  // Whatever the compiler has to say, it must say of the real text.
  std::optional<Compiled> compile_binding(const PlainBinding& binding) try {
    Unit general{unit_.source, unit_.report, unit_.plan, {}, unit_.plan_inputs, &binding.nameless};
    preprocess_views(session_, general, cancellation_);
    const std::optional<Unit> nameless = general.views.at(0).ok() ? without_name(general) : std::nullopt;
    if (!nameless) return std::nullopt;
    general.views.clear();
    std::vector<std::string> names;
    names.reserve(binding.functions.size());
    for (const auto& [stand_in, name] : binding.functions) names.push_back(name);
    if (!slicer::leaves_free(nameless->views[0].text, slicer_options(session_, *nameless, cancellation_), names)) {
      return std::nullopt;
    }
    Compiled compiled = compile_once(*nameless);
    return compiled.result.printed.empty() ? with_names(std::move(compiled), binding) : std::nullopt;
  } catch (const NotRestored&) {
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::build_failed) throw;
    return std::nullopt;
  }

  // Most bindings have a signature that was seen before, and need not even be sliced.
  Compiled compile_once(const Unit& binding) {
    const Step& step = binding.plan.steps.at(0);
    const Preprocessed& view = binding.views[0];
    const SavedPiece last = view.prefix.empty() ? SavedPiece() : view.prefix.back();
    Action action(step.tool, step.portable_arguments, tool_variables(session_.request.environment), {"binding"});
    action.add_input("prefix", Hasher().add(last.digest).add(spelled_roots(session_.request, binding.plan)).finish());
    // A header's code may read its own line.
    const std::string_view text = view.text;
    const std::size_t begin = last.offset + last.size;
    const std::size_t end = std::max(begin, std::min(end_of_headers(binding), text.size()));
    const std::string source = quote_file_name(binding.source.path.native());
    action.add_input("headers", digest_of(replace_all(text.substr(begin, end - begin), source, "")));
    action.add_input("rest",
                     digest_of_code(text.substr(std::max(begin, text.rfind('\n', end) + 1)), Positions::dropped));
    action.add_input("product", Hasher().add(static_cast<std::uint64_t>(session_.request.product)).finish());
    bool has_compiled = false;
    const auto compile = [&] {
      Compiled compiled = compile_sliced(session_, binding, cancellation_).compiled;
      has_compiled = compiled.ran;
      return compiled.result;
    };
    Query query(action);
    query.seconds = 2;
    auto [result, ran] = session_.find_or_run(query, "compiling the same binding", compile, cancellation_);
    if (!ran) {
      session_.journal.add_step(binding.report.steps,
                                {.name = step.name, .start = session_.journal.seconds(), .cached = true});
    }
    return {std::move(result), has_compiled};
  }

  std::optional<Compiled> compile_module() try {
    const std::optional<Unit> nameless = without_name(unit_);
    return nameless ? with_names(compile_sliced(session_, *nameless, cancellation_).compiled, {}) : std::nullopt;
  } catch (const NotRestored&) {
    return std::nullopt;
  } catch (const DoubtfulSpelling& doubtful) {
    if (!doubtful.turns_on(nameless_module)) throw;
    return std::nullopt;
  } catch (const Error& error) {
    throw error.reworded(replace_all(error.what(), nameless_module, name_));
  }

  [[nodiscard]] std::string real_symbol(std::string_view symbol, const PlainBinding& binding) const {
    std::string real(symbol);
    if (!contains(symbol, "fatwood_")) return real;
    for (const auto& [stand_in, name] : binding.functions) real = replace_all(real, mangled(stand_in), mangled(name));
    for (const std::string_view prefix : name_prefixes) {
      const std::string start(prefix);
      real = replace_all(real, mangled(start + std::string(nameless_module)), mangled(start + name_));
    }
    return replace_all(real, nameless_module, name_);
  }

  // Nothing if the name has got into other strings, as through __func__ or the name of a lambda's type.
  [[nodiscard]] std::optional<Compiled> with_names(Compiled compiled, const PlainBinding& binding) const {
    const auto blob = session_.store.read_blob(compiled.result.outputs.at(0));
    if (!blob) return std::nullopt;
    std::string object(blob->text());
    try {
      object::overwrite_string(object, nameless_module, name_);
      for (const auto& [array, text] : binding.strings) object::overwrite_variable(object, array, text + '\0');
      object::rename_symbols(object, [&](std::string_view symbol) { return real_symbol(symbol, binding); });
    } catch (const Error&) {
      return std::nullopt;
    }
    compiled.ran |= !session_.store.has_blob(digest_of(object));
    const Digest nameless = std::exchange(compiled.result.outputs[0], session_.store.put_blob(object));
    // Relocatable code is in the host's object.
    if (const auto modules = read_device_modules(session_.store, nameless); !modules.empty()) {
      write_device_modules(session_.store, compiled.result.outputs[0], modules);
    }
    compiled.result.printed = replace_all(compiled.result.printed, nameless_module, name_);
    return compiled;
  }

  Session& session_;
  const Unit& unit_;
  std::string name_;
  const Cancellation& cancellation_;
};

}  // namespace

std::optional<Compiled> compile_without_names(Session& session, const Unit& unit, const Cancellation& cancellation) {
  std::vector<std::string_view> names;
  for (const std::string& flag : unit.source.flags) {
    if (const auto name = module_name_in(flag)) names.push_back(*name);
  }
  if (names.size() != 1 || names[0].empty() || names[0].size() > nameless_module.size() ||
      unit.source.language == Language::hip || !can_be_completed_late(session, unit) ||
      user_asks_for_functions_name(session, unit)) {
    return std::nullopt;
  }
  return NamelessCompile(session, unit, names[0], cancellation).run();
}

}  // namespace fatwood
