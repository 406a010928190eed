#include "slicer/guess/context.h"

#include <algorithm>
#include <utility>

namespace fatwood::slicer {
namespace {

// Each round looks at all waiting candidates again. Stopping early only costs a wrong guess.
constexpr int most_candidate_rounds = 32;
constexpr std::size_t cost_of_lookup = 2;
constexpr int deepest_alias = 2;

std::size_t number(Word word) { return static_cast<std::size_t>(word); }

template <class Visit>
void for_each_operator(const Operators& operators, Visit visit) {
  for (std::size_t i = 0; i < operators.size(); ++i) {
    if (operators[i]) visit(static_cast<Word>(number(Word::first_operator_name) + i));
  }
}

bool decays(const Declaration& function, const Use& use) { return use.decays && function.traits.is_static; }

// `template <class T> T get()` is out of the question for a call that gives no T.
bool needs_template_arguments(const Index& index, const Declaration& function) {
  if (function.most_arguments == 0 && !function.arguments.empty()) return true;
  if (function.own_template_parameters == 0 || function.is_qualified() || !is_identifier(function.name)) return false;
  const TemplateParameter& first = index.parameters_of(function).last(function.own_template_parameters).front();
  return first.name != Word::end && !first.has_default && index.text[first.at - 1] != Word::ellipsis &&
         !index.text.has(function.parameters, first.name);
}

}  // namespace

bool Use::add(const Use& other) {
  const Use before = *this;
  call.counts |= other.call.counts;
  call.shape.add(other.call.shape);
  grade = std::max(grade, other.grade);
  runs |= other.runs;
  decays |= other.decays;
  if (call == before.call && grade == before.grade && runs == before.runs && decays == before.decays) return false;
  by = other.by;
  return true;
}

// Default arguments may stand on another declaration of the function.
bool takes(const Index& index, const Declaration& function, ArgumentCounts counts) {
  if ((counts & counts_between(function.least_arguments, function.most_arguments)) != 0) return true;
  if (function.symbol == none || !function.has_body() || (counts & counts_between(0, function.most_arguments)) == 0) {
    return false;
  }
  return std::ranges::any_of(index.symbols[function.symbol].declarations, [&](DeclarationId id) {
    const Declaration& other = index.declarations[id];
    return !other.has_body() && other.most_arguments == function.most_arguments &&
           (counts & counts_between(other.least_arguments, other.most_arguments)) != 0;
  });
}

Context::Context(const Tools& tools, const Context* outer)
    : tools_(tools),
      index_(tools.index),
      outer_(outer),
      types_(index_.symbols.size()),
      symbols_(index_.symbols.size()),
      words_(index_.text.words().size()),
      declarations_(index_.declarations.size()),
      homes_(index_.scopes.size()) {}

void Context::clear() {
  types_.clear();
  symbols_.clear();
  words_.clear();
  declarations_.clear();
  homes_.clear();
  has_types_ = false;
  fills_containers_ = false;
  open_.clear();
  pending_.clear();
  waiting_.clear();
}

void Context::add(const Reference& reference, const Use& use, Breadth breadth) {
  using enum Reference::Role;
  if (reference.role == member && outer_ != nullptr && use.runs != 0) {
    fills_containers_ |=
        use.call.shape.braced || index_.text.words().spelling(reference.name).find("emplace") != std::string_view::npos;
  }
  if (reference.role == symbol) add_symbol(reference.target, use);
  if (reference.role == member || reference.role == anywhere) add_member_word(reference.name, use, breadth);
  if (reference.role == by_arguments || reference.role == anywhere) add_free_word(reference.name, use, breadth);
  if (reference.role != anywhere) return;
  for (const SymbolId found : index_.words[reference.name].in_namespaces) add_symbol(found, use);
}

void Context::add_operators(const Passage& code, DeclarationId by, Breadth breadth) {
  for_each_operator(code.unary | code.binary, [&](Word name) {
    const bool unary = code.unary[operator_number(name)];
    const bool binary = code.binary[operator_number(name)];
    const ArgumentCounts counts = unary && binary ? any_count : unary ? counts_between(1, 1) : counts_between(2, 2);
    add_member_word(name, {{.counts = counts >> 1}, Grade::held, counts >> 1, by}, breadth);
    add_free_word(name, {{.counts = counts}, Grade::held, counts, by}, breadth);
  });
}

void Context::add_generic_operators(const Operators& operators, DeclarationId by) {
  for_each_operator(operators, [&](Word name) {
    for (const DeclarationId id : tools_.catalogue.generic_operators(name)) {
      pending_.push_back({.id = id,
                          .use = {Call{}, Grade::held, any_count, by},
                          .by_arguments = index_.declarations[id].context != global_scope});
    }
  });
}

void Context::add_symbol(SymbolId symbol, const Use& use) {
  Use& total = symbols_[symbol];
  if (total.add(use)) offer(symbol, total);
}

void Context::add_type_of(DeclarationId id, const Use& use) {
  Grade& imported = declarations_[id].imported;
  if (imported >= use.grade) return;
  imported = use.grade;
  for (const Mention& mention : tools_.passages.type_of(id).mentions) {
    add(mention.reference, {mention.reference.call, std::min(use.grade, mention.grade), 0, use.by});
  }
}

void Context::add_own_class(DeclarationId definition, DeclarationId by) {
  const Use use{.grade = Grade::pointed, .by = by};
  const Declaration& declaration = index_.declarations[definition];
  for (const Gate& gate : tools_.gates.of(definition)) add_symbol(gate.type, use);
  if (declaration.symbol != none) add_type(declaration.symbol, use);
  add_type_of(definition, use);
  open(definition);
}

Use Context::sum(const std::array<Use, 2>& uses, ScopeId scope) const {
  Use total = uses[static_cast<std::size_t>(Breadth::all_classes)];
  if (tools_.catalogue.is_standard(scope)) total.add(uses[static_cast<std::size_t>(Breadth::standard_classes)]);
  return total;
}

void Context::add_member_word(Word name, const Use& use, Breadth breadth) {
  std::array<Use, 2>& uses = words_[number(name)].as_member;
  if (!uses[static_cast<std::size_t>(breadth)].add(use)) return;
  // The shorter way round: thousands of classes have a `type`, and the shared context has thousands of classes.
  const std::span<const SymbolId> members = tools_.catalogue.members_called(name);
  if (open_.size() * cost_of_lookup < members.size()) {
    for (const ScopeId scope : open_) {
      if (const SymbolId symbol = index_.find(scope, name); symbol != none) offer_member(symbol, sum(uses, scope));
    }
    return;
  }
  for (const SymbolId symbol : members) {
    const ScopeId scope = index_.symbols[symbol].scope;
    if (declarations_.get(index_.scopes[scope].declaration).is_open) offer_member(symbol, sum(uses, scope));
  }
}

void Context::add_free_word(Word name, const Use& use, Breadth breadth) {
  std::array<Use, 2>& uses = words_[number(name)].by_arguments;
  if (!uses[static_cast<std::size_t>(breadth)].add(use)) return;
  if (!is_operator_name(name)) {
    for (const SymbolId symbol : index_.words[name].in_namespaces) {
      const Symbol& found = index_.symbols[symbol];
      if (found.is_function || found.is_borrowed) offer(symbol, sum(uses, found.scope), none, true);
    }
  }
  if (!has_types_) return;
  for (const Catalogue::Companion& companion : tools_.catalogue.companions_called(name)) {
    if (!has(companion.type)) continue;
    const Use total = sum(uses, index_.declarations[companion.function].context);
    if (!total.empty()) pending_.push_back({.id = companion.function, .use = total, .operand = companion.type});
  }
}

void Context::offer(SymbolId symbol, const Use& use, SymbolId operand, bool by_arguments) {
  if (use.empty()) return;
  const Symbol& found = index_.symbols[symbol];
  for (const DeclarationId id : found.declarations) {
    const Declaration& declaration = index_.declarations[id];
    if (declaration.kind == Kind::function && !declaration.traits.may_be_object &&
        (declaration.name != found.name ||
         !(takes(index_, declaration, use.call.counts) || decays(declaration, use)))) {
      continue;
    }
    if (!declaration.is_block()) pending_.push_back({id, symbol, use, operand, by_arguments});
  }
}

void Context::offer_member(SymbolId symbol, const Use& use) {
  const Symbol& member = index_.symbols[symbol];
  if (!is_operator_name(member.name)) return add_symbol(symbol, use);
  offer(symbol, use, index_.declarations[index_.scopes[member.scope].declaration].symbol);
}

void Context::add_type(SymbolId type, const Use& use) {
  const Grade before = types_.get(type);
  if (before >= use.grade) return;
  types_[type] = use.grade;
  has_types_ = true;
  tools_.listener.on_type(*this, type, use);
  if (before != Grade::absent) return;
  homes_[tools_.catalogue.home_of(index_.symbols[type].scope)] = true;
  for (const Catalogue::Companion& companion : tools_.catalogue.companions_of(type)) {
    const Declaration& function = index_.declarations[companion.function];
    const WordUses* word = words_.find(number(function.name));
    if (word == nullptr) continue;
    const Use total = sum(word->by_arguments, function.context);
    if (!total.empty()) pending_.push_back({.id = companion.function, .use = total, .operand = type});
  }
}

void Context::open(DeclarationId definition) {
  if (std::exchange(declarations_[definition].is_open, true)) return;
  const ScopeId scope = index_.declarations[definition].inner;
  open_.push_back(scope);
  for (const SymbolId symbol : index_.scopes[scope].symbols) {
    const WordUses* word = words_.find(number(index_.symbols[symbol].name));
    if (word != nullptr) offer_member(symbol, sum(word->as_member, scope));
  }
}

bool Context::is_chosen(DeclarationId id) {
  const auto exists = [&](SymbolId type) { return has(type) || (outer_ != nullptr && outer_->has(type)); };
  for (;;) {
    const Declaration& declaration = index_.declarations[id];
    if (declaration.traits.specialization && declaration.kind != Kind::function && !declarations_.get(id).is_open) {
      if (!tools_.gates.admit(id, {}, Conversion::never, exists)) return false;
      // `Trait<Kind::half>` waits for code that passes `Kind::half`.
      const Position last = declaration.arguments.end - 1;
      const bool by_enumerator = !declaration.arguments.empty() && index_.text[last - 1] == Word::scope &&
                                 index_.text[last - 2] != Word::greater && declaration.own_template_parameters == 0 &&
                                 tools_.gates.of(id).empty() && index_.words[index_.text[last]].in_namespaces.empty();
      if (by_enumerator && !tools_.passages.has_passed(index_.text[last])) return false;
    }
    const Scope& scope = index_.scopes[declaration.context];
    if (!scope.is_class || declaration.traits.owner_in_doubt) return true;
    id = scope.declaration;
  }
}

bool Context::has_all_in(const Passage& passage, int depth) {
  return std::ranges::all_of(passage.mentions, [&](const Mention& mention) {
    if (mention.reference.role != Reference::Role::symbol || mention.reference.call.counts == 0) return true;
    const Symbol& symbol = index_.symbols[mention.reference.target];
    const DeclarationId id = symbol.declarations.front();
    const Kind kind = index_.declarations[id].kind;
    if (kind == Kind::alias) return depth == deepest_alias || has_all_in(tools_.passages.type_of(id), depth + 1);
    const bool is_class = kind == Kind::class_definition || kind == Kind::class_declaration;
    return !is_class || has(mention.reference.target) || tools_.catalogue.is_standard(symbol.scope);
  });
}

bool Context::fits(const Candidate& candidate) {
  const Declaration& declaration = index_.declarations[candidate.id];
  if (candidate.by_arguments && !homes_.get(tools_.catalogue.home_of(declaration.context))) return false;
  if (!is_chosen(candidate.id)) return false;
  if (declaration.kind != Kind::function) return true;
  const CallShape& shape = candidate.use.call.shape;
  if (!shape.uncalled && shape.template_arguments == 0 && needs_template_arguments(index_, declaration)) return false;
  // With every class at hand some argument would fit nearly anything, so there the parameters must fit as they are.
  if (candidate.by_arguments && outer_ == nullptr && !has_all_in(tools_.passages.parameters_of(candidate.id), 0)) {
    return false;
  }
  const bool is_operator = is_operator_name(declaration.name);
  if (is_operator && candidate.operand != none && !tools_.listener.applies(*this, candidate.id, candidate.operand)) {
    return false;
  }
  if (shape.uncalled && candidate.symbol != none && index_.symbols[candidate.symbol].declarations.size() == 1) {
    return true;
  }
  // `tensor + 1` converts an operand, but `stream << 1` does not.
  const bool streams =
      is_operator && is_listed("operator<< operator>>", index_.text.words().spelling(declaration.name));
  const std::vector<Gate>& gates = tools_.gates.of(candidate.id);
  const bool is_member = index_.scopes[declaration.context].is_class && !declaration.traits.is_friend;
  const bool converts = !streams && (!is_operator || is_member ||
                                     std::ranges::any_of(gates, [&](const Gate& gate) { return has(gate.type); }));
  const auto admits = [&](Conversion conversion) {
    return tools_.gates.admit(candidate.id, shape, conversion, [&](SymbolId type) { return has(type); });
  };
  return admits(Conversion::never) || (converts && admits(Conversion::by_constructor) && !has_exact_rival(candidate));
}

// `device_of(tensor)` would not take the overload for a list of tensors.
bool Context::has_exact_rival(const Candidate& candidate) {
  const Declaration& function = index_.declarations[candidate.id];
  if (function.most_arguments != 1 || candidate.symbol == none || candidate.use.call.shape.braced ||
      is_operator_name(function.name) || index_.scopes[function.context].is_class || outer_ == nullptr) {
    return false;
  }
  return std::ranges::any_of(index_.symbols[candidate.symbol].declarations, [&](DeclarationId id) {
    if (index_.declarations[id].most_arguments != 1 || index_.declarations[id].traits.templated) return false;
    const std::vector<Gate>& gates = tools_.gates.of(id);
    return gates.size() == 1 && has(gates[0].type);
  });
}

void Context::take(const Candidate& candidate) {
  const Declaration& declaration = index_.declarations[candidate.id];
  const Use& use = candidate.use;
  const Use held{use.call, std::min(use.grade, Grade::held), use.runs, use.by};
  words_[number(candidate.symbol == none ? declaration.name : index_.symbols[candidate.symbol].name)].resolved = true;
  switch (declaration.kind) {
    case Kind::class_definition:
    case Kind::class_declaration:
    case Kind::enumeration:
      if (declaration.symbol != none) add_type(declaration.symbol, use);
      if (declaration.kind != Kind::enumeration) add_type_of(candidate.id, use);
      if (declaration.kind == Kind::class_definition) open(candidate.id);
      return;
    case Kind::alias:
      return add_type_of(candidate.id, use);
    case Kind::deduction_guide:
      if (!declaration.traits.templated) add_type_of(candidate.id, use);
      return;
    case Kind::using_declaration:
      for (const Mention& mention : tools_.passages.type_of(candidate.id).mentions) {
        if (mention.reference.name == declaration.name) add(mention.reference, use);
      }
      return;
    case Kind::function:
      // A call that does not run stands in decltype, which may declare an object.
      add_type_of(candidate.id, {.grade = use.runs == 0 ? use.grade : Grade::held, .by = use.by});
      if (takes(index_, declaration, use.runs) || decays(declaration, use)) tools_.listener.on_call(candidate.id, use);
      return;
    case Kind::variable:
      add_type_of(candidate.id, {.grade = fills_containers_ ? Grade::made : Grade::held, .by = use.by});
      if (declaration.traits.is_static || !index_.is_member(declaration)) tools_.listener.on_call(candidate.id, held);
      return;
    default:
      return;
  }
}

bool Context::settle() {
  bool has_taken = false;
  for (int round = 0; round < most_candidate_rounds; ++round) {
    pending_.insert(pending_.end(), waiting_.begin(), waiting_.end());
    waiting_.clear();
    bool progress = false;
    while (!pending_.empty()) {
      for (const Candidate& candidate : std::exchange(pending_, {})) {
        if (fits(candidate)) {
          take(candidate);
          progress = true;
        } else {
          waiting_.push_back(candidate);
        }
      }
    }
    has_taken |= progress;
    if (!progress || waiting_.empty()) break;
  }
  return has_taken;
}

}  // namespace fatwood::slicer
