#include "engine/unit/late_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/cpp_text.h"
#include "base/text.h"
#include "engine/steps/text_keys.h"
#include "engine/unit/compile_sliced.h"
#include "engine/unit/module_text.h"
#include "engine/unit/plain_binding.h"
#include "engine/unit/restored_view.h"
#include "engine/unit/spellings.h"
#include "flags/parser.h"
#include "object/patch.h"
#include "plan/module_name.h"

namespace fatwood {
namespace {

std::string mangled(std::string_view name) { return fmt::format("{}{}", name.size(), name); }

// Where the last header ends; npos if there is none.
std::size_t end_of_headers(const Unit& unit) {
  return unit.views.at(0).text().rfind(quote_file_name(unit.source.path.native()) + " 2\n");
}

// The source's own text. There must be a header.
std::string_view after_headers(const Unit& unit) {
  std::string_view rest = unit.views.at(0).text().substr(end_of_headers(unit));
  take_line(rest);
  return rest;
}

// Where the source has its #include lines changes nothing. The last line may be the start of such a marker.
std::string without_markers_of(std::string_view text, std::string_view quoted_file) {
  std::string rest;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (line.ends_with('\n') && (!line.starts_with("# ") || !contains(line, quoted_file))) rest += line;
  }
  return rest;
}

// Whether no macro has touched the declarations or the definitions.
bool is_as_written(const PlainBinding& binding, const Unit& unit) {
  if (end_of_headers(unit) == std::string_view::npos) return false;
  const std::string_view rest = after_headers(unit);
  return starts_with_tokens(rest, binding.declarations) && ends_with_tokens(rest, "{" + binding.definitions) &&
         std::ranges::none_of(binding.parameters, slicer::is_keyword);
}

// As a default argument, it gives the name of the caller.
bool user_asks_for_functions_name(const Session& session, const Unit& unit) {
  return any_occurrence(unit.views.at(0).text(), "__builtin_FUNCTION", [&](std::size_t, std::string_view file) {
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
      const std::size_t begin = find_module(view.text(), name_);
      if (begin == std::string_view::npos) return std::nullopt;
      const std::optional<std::string> end = without_module_name(view.text().substr(begin), name_);
      if (!end) return std::nullopt;
      Preprocessed& own = nameless.views.emplace_back(
          Preprocessed{.diagnostics = view.diagnostics, .spliced = view.spliced.with_end(begin, *end)});
      if (begin < view.end_of_prefix()) continue;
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
    if (!leaves_names_free(binding)) return std::nullopt;
    const Digest headers = digest_of_headers(unit_);
    Query query(key_of_signatures(binding, headers));
    if (std::optional<ActionResult> known = session_.cache.find(query)) {
      session_.journal.count_hit(session_.store, known->outputs, known->seconds);
      session_.journal.add_cached_step(unit_.report.steps, unit_.plan.steps.at(0).name);
      return with_names({std::move(*known)}, binding);
    }
    Unit general{unit_.source, unit_.report, unit_.plan, {}, unit_.plan_inputs, &binding.nameless};
    preprocess_views(session_, general, cancellation_);
    const std::optional<Unit> nameless = general.views.at(0).ok() ? without_name(general) : std::nullopt;
    if (!nameless) return std::nullopt;
    general.views.clear();
    const Digest own_headers = digest_of_headers(*nameless);
    Compiled compiled = compile_once(*nameless, own_headers);
    if (!compiled.result.printed.empty()) return std::nullopt;
    // The headers must be those that the key was made of.
    if (own_headers == headers) session_.cache.keep(query.key, compiled.result);
    return with_names(std::move(compiled), binding);
  } catch (const NotRestored&) {
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::build_failed) throw;
    return std::nullopt;
  }

  [[nodiscard]] bool leaves_names_free(const PlainBinding& binding) const {
    std::vector<std::string> names;
    names.reserve(binding.functions.size());
    for (const auto& [stand_in, name] : binding.functions) names.push_back(name);
    const std::string_view text = unit_.views[0].text();
    const std::string_view headers = text.substr(0, text.size() - after_headers(unit_).size());
    return slicer::leaves_free(headers, slicer_options(session_, unit_, cancellation_), names);
  }

  // With their macros. A header's code may read its own line.
  [[nodiscard]] Digest digest_of_headers(const Unit& unit) const {
    const Preprocessed& view = unit.views[0];
    const std::size_t begin = view.end_of_prefix();
    const std::string_view unsaved = view.text().substr(begin, std::max(begin, end_of_headers(unit)) - begin);
    return Hasher()
        .add(view.prefix.empty() ? Digest() : view.prefix.back().digest)
        .add(spelled_roots(session_.request, unit.plan))
        .add(without_markers_of(unsaved, quote_file_name(unit.source.path.native())))
        .finish();
  }

  [[nodiscard]] Action action_of(const Unit& unit, const Digest& headers, std::string output) const {
    const Step& step = unit.plan.steps.at(0);
    Action action(step.tool, step.portable_arguments, tool_variables(session_.request.environment),
                  {std::move(output)});
    action.add_input("headers", headers);
    action.add_input("product", Hasher().add(static_cast<std::uint64_t>(session_.request.product)).finish());
    return action;
  }

  // All that decides what the preprocessor makes of the nameless text, which then need not run. What it adds of its
  // own, such as a file's name, it has added to the real text too.
  [[nodiscard]] Digest key_of_signatures(const PlainBinding& binding, const Digest& headers) const {
    const View& view = unit_.plan.views.at(0);
    Arguments command = with_leading_flags(view.compiler, view.flags);
    std::erase(command, module_name_flag(name_));
    std::set<std::string, std::less<>> own = {fmt::format("\"{}\"", name_)};
    for (const auto& [array, text] : binding.strings) own.insert(fmt::format("\"{}\"", text));
    for (const auto& [stand_in, name] : binding.functions) own.insert(name);
    for (const std::string_view prefix : name_prefixes) own.insert(std::string(prefix) + name_);
    Hasher rest;
    rest.add(command).add(unit_.plan.host_fingerprint).add(binding.nameless);
    std::string_view text = after_headers(unit_);
    text.remove_prefix(std::min(find_module(text, name_), text.size()));
    while (!text.empty()) {
      if (const std::string_view token = take_code_token(text); !own.contains(token)) rest.add(token);
    }
    Action action = action_of(unit_, headers, "signatures");
    action.add_input("rest", rest.finish());
    return action.digest();
  }

  // Most bindings have a signature that was seen before, and need not even be sliced.
  Compiled compile_once(const Unit& binding, const Digest& headers) {
    Action action = action_of(binding, headers, "binding");
    action.add_input("rest", digest_of_code(after_headers(binding), Positions::dropped));
    bool has_compiled = false;
    const auto compile = [&] {
      Compiled compiled = compile_sliced(session_, binding, cancellation_).compiled;
      has_compiled = compiled.ran;
      return compiled.result;
    };
    Query query(action);
    query.seconds = 2;
    auto [result, ran] = session_.find_or_run(query, "compiling the same binding", compile, cancellation_);
    if (!ran) session_.journal.add_cached_step(unit_.report.steps, binding.plan.steps.at(0).name);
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
