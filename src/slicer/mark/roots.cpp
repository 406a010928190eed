#include "slicer/mark/roots.h"

#include <algorithm>

#include "slicer/cannot_slice.h"

namespace fatwood::slicer {
namespace {

constexpr int deepest_type = 8;

constexpr std::string_view known_in_std =
    "initializer_list type_info align_val_t nothrow_t destroying_delete_t byte terminate strong_ordering weak_ordering "
    "partial_ordering source_location";

// GCC turns one library call into another only if the text declares that one.
constexpr std::string_view known_globally = "stpcpy mempcpy exp10 exp10f exp10l sincos sincosf sincosl FILE tm";

// The built-in variables and types, what a launch and a stub turn into, and what crt/host_runtime.h uses.
constexpr std::string_view known_to_nvcc =
    "threadIdx blockIdx blockDim gridDim warpSize dim3 uint3 size_t cudaError_t cudaSuccess cudaStream_t cudaKernel_t "
    "cudaLaunchKernel cudaLaunchDevice cudaLaunchDeviceV2 cudaGetParameterBuffer cudaGetParameterBufferV2 "
    "cudaTextureObject_t cudaSurfaceObject_t exit atexit malloc free memcpy memset printf "
    "__isinf __isnan __signbit __isinff __isnanf __signbitf copysign copysignf cos erfc exp exp2 fabs floor log log1p "
    "log2 round sin sqrt";

// What Clang turns a launch, a stub and complex arithmetic into.
constexpr std::string_view known_for_hip =
    "__hipPushCallConfiguration hipConfigureCall hipLaunchKernel hipLaunchKernel_spt __mulsc3 __muldc3 __divsc3 "
    "__divdc3";

bool is_plain(const Index& index, Lookup& lookup, const Declaration& declaration, int depth);

bool is_reference(const Text& text, const Declaration& declaration) {
  const Range declarator{declaration.type.end, declaration.name_at};
  return declaration.traits.indirect &&
         (text.has(declarator, Word::ampersand) || text.has(declarator, Word::logical_and));
}

// A C structure: nothing but data members, of plain types.
bool is_plain_class(const Index& index, Lookup& lookup, const Declaration& definition, int depth) {
  bool plain = definition.parameters.empty() && !definition.traits.templated && !definition.traits.specialization;
  index.for_each_member(index.scopes[definition.inner].declaration, [&](DeclarationId id) {
    const Declaration& member = index.declarations[id];
    plain = plain && member.kind == Kind::variable && !member.traits.initialized &&
            is_plain(index, lookup, member, depth + 1);
  });
  return plain;
}

const Declaration& defining_declaration(const Index& index, SymbolId symbol) {
  const IdList& list = index.symbols[symbol].declarations;
  const auto definition = std::find_if(list.begin(), list.end(), [&](DeclarationId id) {
    return index.declarations[id].kind == Kind::class_definition;
  });
  return index.declarations[definition == list.end() ? list.front() : *definition];
}

// Whether objects of the type that a declaration has, or is, are made and destroyed without running code.
bool is_plain(const Index& index, Lookup& lookup, const Declaration& declaration, int depth) {
  const Text& text = index.text;
  if (depth > deepest_type) return false;
  if (declaration.kind == Kind::class_definition) return is_plain_class(index, lookup, declaration, depth);
  if (declaration.traits.compound && declaration.kind != Kind::enumeration) return false;
  // A reference may be bound to a temporary.
  if ((declaration.traits.indirect && !is_reference(text, declaration)) || declaration.kind == Kind::enumeration) {
    return true;
  }
  if (declaration.kind > Kind::using_declaration || declaration.kind < Kind::variable) {
    return false;
  }
  Position at = declaration.type.begin;
  while (is_cv(text[at])) ++at;
  if (text[at] == Word::builtin_type) return true;
  const std::optional<NamedType> type = Syntax(index, declaration).named_type(at);
  if (!type || type->is_pointer) return type.has_value();
  const Found found = lookup.resolve(declaration, type->name.text);
  return !found.maybe_member && !found.symbols.empty() &&
         std::all_of(found.symbols.begin(), found.symbols.end(), [&](SymbolId symbol) {
           const Declaration& first = defining_declaration(index, symbol);
           return &first != &declaration && is_plain(index, lookup, first, depth + 1);
         });
}

// No call, and no operator that could be one: only an operand of a class or an enumeration can overload it.
bool is_inert_initializer(const Index& index, Lookup& lookup, const Declaration& variable) {
  const Text& text = index.text;
  const Syntax syntax(index, variable);
  bool has_operator = false;
  bool has_typed_operand = false;
  Position parentheses_end = 0;
  for (Position at = variable.parameters.begin; at < variable.parameters.end; ++at) {
    const Word word = text[at];
    if (word == Word::open_paren) parentheses_end = std::max(parentheses_end, text.partner(at));
    if (word == Word::comma && at > parentheses_end) {
      if (has_operator && has_typed_operand) return false;
      has_operator = has_typed_operand = false;
    }
    const bool ends_call = word == Word::open_paren && text[at - 1] == Word::close_paren;
    const bool assigns =
        (word == Word::assign && at != variable.parameters.begin) ||
        (word == Word::other_operator && !is_listed("+ - / % ^ | ! << == != <= >= ?", text.spelling(at)));
    if (word == Word::new_ || word == Word::delete_ || word == Word::noexcept_ || word == Word::suffixed_literal ||
        word == Word::open_square || word == Word::operator_ || word == Word::dot || word == Word::arrow || ends_call ||
        assigns) {
      return false;
    }
    if (word == Word::open_paren && text.spelling(at - 1) == "sizeof") at = text.partner(at);
    if (word == Word::cast) {
      const Position end = syntax.after_arguments(at + 1);
      if (end == nowhere) return false;
      // Any other cast may run a constructor.
      if (text.spelling(at) == "reinterpret_cast" || text[at + 2] == Word::builtin_type) at = end - 1;
    }
    has_operator |= word >= Word::less && word <= Word::other_operator && word != Word::assign;
    if (!is_identifier(word) && word != Word::scope) continue;
    const std::optional<Name> name = syntax.name(at, true);
    if (!name || name->has_arguments) return false;
    const Found found = lookup.resolve(variable, name->text);
    // Nothing is found for the enumerator of a scoped enumeration.
    if (found.maybe_member || (found.symbols.empty() && name->qualifier().empty())) return false;
    has_typed_operand |= found.symbols.empty();
    for (const SymbolId symbol : found.symbols) {
      const Declaration& named = defining_declaration(index, symbol);
      const bool is_called = text[name->text.end] == Word::open_paren && !index.symbols[symbol].is_type;
      if (is_called || (named.kind != Kind::function && !is_plain(index, lookup, named, 0))) return false;
      has_typed_operand |= named.kind != Kind::function && text[named.type.begin] != Word::builtin_type;
    }
    at = name->text.end - 1;
  }
  return !has_operator || !has_typed_operand;
}

// `A b(C);` declares a function only if C is a type.
bool is_object(const Index& index, Lookup& lookup, const Declaration& declaration) {
  const Syntax syntax(index, declaration);
  const std::vector<Parameter> parameters = syntax.parameters(declaration.parameters);
  return std::any_of(parameters.begin(), parameters.end(), [&](const Parameter& parameter) {
    const Position begin = parameter.text.begin;
    const std::optional<NamedType> type = syntax.named_type(begin);
    const Position after = type ? type->end : begin + 1;
    // `void (*)(int)` and `A (*f)(int)`
    const bool points_to_function = index.text[after] == Word::open_paren && index.text[after + 1] == Word::star &&
                                    index.text[index.text.step(after)] == Word::open_paren;
    if (!type) return !is_type_keyword(index.text[begin]) || !points_to_function;
    if (after + (after == parameter.name ? 1 : 0) != parameter.text.end && !points_to_function) return true;
    const Found found = lookup.resolve(declaration, type->name.text);
    return found.maybe_member || found.symbols.empty() ||
           std::any_of(found.symbols.begin(), found.symbols.end(),
                       [&](SymbolId id) { return index.symbols[id].is_value || index.symbols[id].is_function; });
  });
}

bool has_vague_or_internal_linkage(const Index& index, const Declaration& declaration) {
  const Traits& traits = declaration.traits;
  return traits.is_inline || traits.is_constexpr || traits.is_static || traits.templated ||
         index.scopes[declaration.context].is_unnamed || index.is_member(declaration);
}

bool is_declared_extern(const Index& index, const Declaration& variable) {
  // One with C linkage may be declared in another namespace.
  return std::ranges::any_of(index.words[variable.name].in_namespaces, [&](SymbolId symbol) {
    return std::ranges::any_of(index.symbols[symbol].declarations, [&](DeclarationId id) {
      const Traits& traits = index.declarations[id].traits;
      return traits.is_extern && (symbol == variable.symbol || traits.c_linkage);
    });
  });
}

// Whether the definition of a variable that is no template makes a symbol that other files may rely on.
bool is_exported(const Index& index, const Declaration& variable) {
  const Traits& traits = variable.traits;
  if (traits.is_extern) return true;
  if (traits.is_inline || traits.is_static || index.scopes[variable.context].is_unnamed || index.is_member(variable)) {
    return false;
  }
  if ((!traits.is_const && !traits.is_constexpr) || variable.is_qualified() || traits.specialization) return true;
  // A constant is internal, unless it is volatile, a reference, or was declared otherwise.
  for (Position at = variable.specifiers; at < variable.name_at; ++at) {
    if (index.text[at] == Word::qualifier && index.text.spelling(at).find("volatile") != std::string_view::npos) {
      return true;
    }
  }
  return is_reference(index.text, variable) || is_declared_extern(index, variable);
}

bool is_only_declared(const Index& index, const Declaration& variable) {
  const Traits& traits = variable.traits;
  if (index.is_member(variable) && !traits.specialization) return !traits.is_static || !traits.is_inline;
  if (traits.initialized || !variable.parameters.empty()) return false;
  // `template <> T A<int>::member;` declares, and `template <> T variable<int>;` defines.
  return traits.is_extern || (traits.specialization && variable.arguments.empty() && !traits.is_inline);
}

std::string_view why_variable_stays(const Index& index, Lookup& lookup, const Declaration& variable) {
  const Traits& traits = variable.traits;
  if (traits.templated || is_only_declared(index, variable)) return {};
  if (traits.on_device && !traits.is_constexpr) return "it is a variable on the device";
  if (is_exported(index, variable)) return "other files can link to it";
  if (may_run_code(index, lookup, variable)) return "its initialiser may run code";
  return {};
}

// Whether every earlier declaration that a member's definition could belong to says `inline`. A specialisation must
// say so itself.
bool is_declared_inline(const Index& index, const Declaration& definition) {
  const Traits& own = definition.traits;
  if (!definition.is_qualified() || definition.symbol == none || own.owner_in_doubt || own.specialization) return false;
  bool is_declared = false;
  for (const DeclarationId id : index.symbols[definition.symbol].declarations) {
    const Declaration& other = index.declarations[id];
    const bool may_match = other.most_arguments == definition.most_arguments || other.most_arguments == any_number;
    if (other.has_body() || &other == &definition || !may_match) continue;
    if (!other.traits.is_inline) return false;
    is_declared = true;
  }
  return is_declared;
}

std::string_view why_function_stays(const Index& index, Lookup& lookup, const Declaration& function) {
  if (function.traits.may_be_object && !function.traits.templated && !function.traits.is_constexpr &&
      is_object(index, lookup, function)) {
    return "it may be an object, whose initialiser may run code";
  }
  const bool is_defined =
      function.has_body() || (function.traits.initialized && index.text[function.text.end - 2] != Word::delete_);
  if (is_defined && !has_vague_or_internal_linkage(index, function) && !is_declared_inline(index, function)) {
    return "other files can link to it";
  }
  return {};
}

}  // namespace

bool may_run_code(const Index& index, Lookup& lookup, const Declaration& variable) {
  if (variable.traits.is_constexpr) return false;
  const bool type_follows_literal = variable.traits.deduced_type;
  return !(type_follows_literal || is_plain(index, lookup, variable, 0)) ||
         !is_inert_initializer(index, lookup, variable);
}

bool body_acts_uncalled(const Index& index, const Declaration& function) {
  const Text& text = index.text;
  const Traits& traits = function.traits;
  if (!function.has_body() || traits.templated) return false;
  // Without optimisation, GCC emits those.
  const bool is_emitted = !traits.is_inline && !traits.is_constexpr && !index.is_member(function);
  bool in_extern = false;
  for (Position at = function.tail; at < function.text.end; ++at) {
    const Word word = text[at];
    // A label or an attribute there holds for the entity outside too.
    in_extern = word == Word::extern_ || (in_extern && word != Word::semicolon);
    const bool is_label = word == Word::asm_ && (is_identifier(text[at - 1]) || text[at - 1] == Word::close_paren) &&
                          text[at + 1] == Word::open_paren && text[at + 2] == Word::string &&
                          text[at + 3] == Word::close_paren;
    if (is_label || (word == Word::asm_ && is_emitted)) return true;
    if (in_extern && word == Word::attribute && text.spelling(at + 3) != "shared") return true;
  }
  return false;
}

std::string_view why_root(const Index& index, Lookup& lookup, const Declaration& declaration) {
  const Traits& traits = declaration.traits;
  const bool is_member = index.is_member(declaration);
  if (traits.instantiation && !traits.is_extern && declaration.symbol == none) {
    throw CannotSlice("an explicit instantiation names no known template");
  }
  if (traits.user) return "it is the user's text";
  if (traits.acts_unnamed && !(is_member && traits.templated)) {
    return "an attribute, a label or a pragma gives it an effect, or its owner is unknown";
  }
  if (traits.instantiation) {
    return traits.is_extern ? "" : "it is an explicit instantiation";
  }
  switch (declaration.kind) {
    case Kind::variable:
      return why_variable_stays(index, lookup, declaration);
    case Kind::function:
      return why_function_stays(index, lookup, declaration);
    case Kind::using_directive:
      return "it is a using-directive";

    case Kind::unparsed:
      // A member may be an inline variable that runs code.
      if (is_member && (traits.templated || !index.text.has(declaration.text, Word::static_))) return {};
      return "the slicer cannot parse it";
    case Kind::class_definition:
      if (is_member || declaration.name != Word::end || traits.is_typedef) return {};
      return "it is an anonymous union";
    default:
      return {};
  }
}

std::vector<SymbolId> symbols_known_to_compilers(const Index& index, Lookup& lookup, bool cuda, bool hip) {
  std::vector<SymbolId> symbols;
  const auto add = [&](const Scopes& scopes, std::string_view names) {
    for_each_listed(names, [&](std::string_view name) {
      const Word word = index.text.words().find(name);
      if (word == Word::end) return;
      for (const SymbolId symbol : lookup.qualified(word, scopes).symbols) symbols.push_back(symbol);
    });
  };
  const Scopes global{.list = {global_scope}};
  const Scopes standard = lookup.scopes_of(lookup.qualified(Word::std_, global));
  add(standard, known_in_std);
  add(global, known_globally);
  add(global, "operatornew operatordelete operatornew[] operatordelete[]");
  if (hip) add(global, known_for_hip);
  if (!cuda) return symbols;
  add(global, known_to_nvcc);
  // nvcc replaces this class with its wrappers for `__device__` lambdas.
  constexpr std::string_view lambda_support = "__nv_lambda_preheader_injection";
  add(global, lambda_support);
  if (index.text.words().find(lambda_support) != Word::end) add(standard, "move forward");
  for (const SymbolId id : index.scopes[global_scope].symbols) {
    const Symbol& symbol = index.symbols[id];
    const std::string_view name = index.text.words().spelling(symbol.name);
    const auto has_body = [&](DeclarationId declaration) { return index.declarations[declaration].has_body(); };
    // Those with a body, and the types, are ordinary library code such as __nv_bfloat16.
    const bool is_intrinsic =
        name.starts_with("__nv_") && std::none_of(symbol.declarations.begin(), symbol.declarations.end(), has_body);
    if (symbol.is_function && (is_intrinsic || name.starts_with("__cuda"))) symbols.push_back(id);
  }
  return symbols;
}

}  // namespace fatwood::slicer
