#include "slicer/guess/guess.h"

#include <algorithm>
#include <utility>

namespace fatwood::slicer {
namespace {

// Real text settles in a few dozen rounds; the bound keeps the time linear.
constexpr int most_guessing_rounds = 200;
// How many of the user's classes are tried with how many of the user's templates. Those are the last, as a library that
// is named by -I comes before the user's own text.
constexpr std::size_t most_users_types = 256;
constexpr std::size_t most_users_templates = 256;

bool is_users_host_template(const Declaration& declaration) {
  const Traits& traits = declaration.traits;
  return traits.user && traits.templated && !traits.on_device && !traits.is_kernel;
}

DeclarationId first_of_last_templates(const Index& index) {
  auto id = static_cast<DeclarationId>(index.declarations.size());
  for (std::size_t count = 0; id > 0 && count < most_users_templates;) {
    count += is_users_host_template(index.declarations[--id]) ? 1 : 0;
  }
  return id;
}

Use use_of(const Mention& mention, DeclarationId by) {
  return {mention.reference.call, mention.grade, mention.runs ? mention.reference.call.counts : 0, by, mention.decays};
}

bool is_special_member(const Index& index, const Declaration& function) {
  return function.kind == Kind::function && (function.name == Word::constructor || function.name == Word::destructor ||
                                             index.text.words().spelling(function.name) == "operator=");
}

bool is_generic(const Index& index, const Declaration& declaration) {
  return declaration.traits.templated || declaration.kind == Kind::unparsed ||
         has_generic_lambda(index.text, declaration.text);
}

}  // namespace

Guess::Guess(const Index& index, Lookup& lookup, Scanner& scanner, Gates& gates, Bodies& bodies)
    : index_(index),
      lookup_(lookup),
      gates_(gates),
      bodies_(bodies),
      catalogue_(index, gates),
      passages_(index, scanner),
      shared_({index, catalogue_, gates, passages_, *this}, nullptr),
      local_({index, catalogue_, gates, passages_, *this}, &shared_),
      objects_({index, catalogue_, gates, passages_, *this}, &shared_),
      runs_(index.declarations.size()),
      unread_(index.declarations.size()),
      callers_(index.declarations.size(), none),
      grades_(index.symbols.size()),
      computed_(index.symbols.size()),
      first_tried_(first_of_last_templates(index)) {}

void Guess::skip_host_code(bool skips) {
  skips_host_code_ = skips;
  for (const auto& [id, by] : std::exchange(skipped_, {})) run(id, by);
}

bool Guess::skips(DeclarationId id) {
  const Declaration& function = index_.declarations[id];
  return skips_host_code_ && function.has_body() && !function.traits.on_device && bodies_.can_go_on_a_guess(function);
}

void Guess::run(DeclarationId id, DeclarationId by) {
  if (runs_[id] || index_.declarations[id].is_block()) return;
  if (by != none && skips(id)) {
    skipped_.emplace_back(id, by);
    return;
  }
  runs_[id] = true;
  callers_[id] = by;
  pending_.push_back(id);
  found_.push_back(id);
}

void Guess::assume_used(SymbolId symbol) {
  const Symbol& used = index_.symbols[symbol];
  // Code that is generated allocates, and calls the helpers with reserved names. Its use of the others ends in the C
  // library.
  if (used.is_type || is_allocation(used.name) || index_.text.words().spelling(used.name).starts_with("__")) {
    shared_.add_symbol(symbol, {Call{}, Grade::made, any_count});
  }
}

void Guess::correct(DeclarationId function) {
  run(function, none);
  const Scope& scope = index_.scopes[index_.declarations[function].context];
  const SymbolId owner = scope.is_class ? index_.declarations[scope.declaration].symbol : none;
  const auto add = [&](SymbolId type) {
    computed_[type] = true;
    shared_.add_symbol(type, {Call{}, Grade::made, any_count, function});
  };
  if (owner != none) add(owner);
  for (const Gate& gate : gates_.of(function)) add(gate.type);
}

std::vector<DeclarationId> Guess::settle() {
  if (is_settled()) return {};
  for (int round = 0;; ++round) {
    while (!pending_.empty()) {
      for (const DeclarationId id : std::exchange(pending_, {})) read(id);
    }
    if (round == most_guessing_rounds) break;
    bool changed = shared_.settle();
    changed |= settle_lifetimes();
    changed |= objects_.settle();
    if (!changed && pending_.empty()) break;
  }
  return std::exchange(found_, {});
}

void Guess::read(DeclarationId id) {
  const Declaration& declaration = index_.declarations[id];
  if (declaration.kind == Kind::using_directive || declaration.kind == Kind::access_label || unread_[id]) return;
  if (declaration.symbol != none && (declaration.kind == Kind::class_definition || declaration.traits.instantiation)) {
    shared_.add_symbol(declaration.symbol, {Call{}, Grade::made, any_count, id});
    if (declaration.traits.instantiation && !declaration.traits.is_extern) run_whole_class(declaration.symbol, id);
  }
  const Traits& traits = declaration.traits;
  computes_on_all_ |= (traits.on_device || traits.is_kernel) && !traits.on_host && traits.templated && !traits.user &&
                      declaration.has_body();
  skips_device_code_ |= traits.is_kernel && traits.templated && !traits.user && declaration.has_body();
  if (skips_device_code_ && declaration.has_body() &&
      (traits.is_kernel || (traits.on_device && (!traits.on_host || skips_host_code_)))) {
    return;
  }
  const Passage code = passages_.code_of(id);
  if (declaration.traits.user || !catalogue_.is_standard(declaration.context) || !declaration.traits.templated) {
    read_locally(id, code);
  }
  share(id, code);
}

void Guess::read_locally(DeclarationId id, const Passage& code) {
  const Declaration& declaration = index_.declarations[id];
  reading_ = id;
  local_.clear();
  for (const Mention& mention : code.mentions) local_.add(mention.reference, use_of(mention, id));
  local_.add_operators(code, id);
  if (index_.scopes[declaration.context].is_class)
    local_.add_own_class(index_.scopes[declaration.context].declaration, id);
  if (id >= first_tried_ && is_users_host_template(declaration)) {
    for (const SymbolId type : users_) local_.add_symbol(type, {.grade = Grade::pointed, .by = id});
  }
  local_.settle();
}

// Hands the shared context what the local one cannot answer: a template's names, calls into the standard library, and
// names that found nothing.
void Guess::share(DeclarationId id, const Passage& code) {
  const Declaration& declaration = index_.declarations[id];
  const bool generic = is_generic(index_, declaration);
  const bool standard = generic && declaration.traits.templated && !declaration.traits.user &&
                        catalogue_.is_standard(declaration.context);
  for (const Mention& mention : code.mentions) {
    const Reference& reference = mention.reference;
    const bool is_open = standard ? catalogue_.is_customary(reference.name)
                                  : generic || (mention.runs && !local_.has_resolved(reference.name));
    if (reference.role == Reference::Role::symbol && !standard) {
      const Symbol& symbol = index_.symbols[reference.target];
      if (symbol.is_type || (!is_open && !catalogue_.is_standard(symbol.scope))) continue;
    }
    shared_.add(reference, use_of(mention, id), is_open ? Breadth::all_classes : Breadth::standard_classes);
  }
  shared_.add_operators(code, id, generic ? Breadth::all_classes : Breadth::standard_classes);
  shared_.add_generic_operators((code.unary | code.binary) & ~generic_operators_, id);
  generic_operators_ |= code.unary | code.binary;
}

void Guess::run_whole_class(SymbolId type, DeclarationId by) {
  for (const DeclarationId id : index_.symbols[type].declarations) {
    if (index_.declarations[id].kind != Kind::class_definition) continue;
    for (DeclarationId member = id + 1; member < index_.declarations[id].next; ++member) {
      const Declaration& declaration = index_.declarations[member];
      if (declaration.kind != Kind::function || declaration.symbol == none) continue;
      for (const DeclarationId overload : index_.symbols[declaration.symbol].declarations) run(overload, by);
    }
  }
}

void Guess::on_type(const Context& context, SymbolId type, const Use& use) {
  raise_grade(type, use.grade, use.by);
  bool is_at_hand = catalogue_.is_standard(index_.symbols[type].scope);
  if (&context == &local_) {
    const Declaration& reader = index_.declarations[reading_];
    // That a class is made as part of another puts it into nobody's hands.
    const Scope& scope = index_.scopes[reader.context];
    const bool is_own_lifetime =
        scope.is_class && index_.declarations[scope.declaration].symbol == type && is_special_member(index_, reader);
    is_at_hand |= !is_own_lifetime;
    if ((reader.traits.user || index_.is_appended(reader)) && !computed_[type]) {
      computed_[type] = true;
      if (users_.size() < most_users_types) users_.push_back(type);
    }
  }
  if (is_at_hand && &context != &shared_) shared_.add_symbol(type, {.grade = use.grade, .by = use.by});
}

void Guess::on_call(DeclarationId id, const Use& use) {
  run(id, use.by);
  const Declaration& function = index_.declarations[id];
  // Its body may stand in a class, as a friend.
  if (function.kind == Kind::function && !function.has_body() && !is_operator_name(function.name) &&
      !index_.scopes[function.context].is_class) {
    for (const Catalogue::Companion& companion : catalogue_.companions_called(function.name)) {
      if (index_.declarations[companion.function].most_arguments == function.most_arguments)
        run(companion.function, use.by);
    }
  }
  if (!use.call.shape.braced || function.kind != Kind::function || !braced_.insert(id).second) return;
  // A braced argument may run any constructor of its parameter.
  for (const Mention& mention : passages_.parameters_of(id).mentions) {
    objects_.add(mention.reference, {mention.reference.call, mention.grade, 0, id});
  }
}

// Templates spell every operator somewhere, mostly on numbers and pointers.
bool Guess::applies(const Context& context, DeclarationId function, SymbolId operand) const {
  const Declaration& declaration = index_.declarations[function];
  const bool is_call = index_.text.words().spelling(declaration.name) == "operator()";
  if (&context != &shared_) return !is_call || grades_[operand] >= Grade::held || declaration.traits.templated;
  if (catalogue_.is_standard(declaration.context)) return true;
  const Traits& traits = declaration.traits;
  const bool is_binary =
      declaration.most_arguments == (index_.scopes[declaration.context].is_class && !traits.is_friend ? 1 : 2);
  const bool multiplies = is_binary && index_.text.words().spelling(declaration.name) == "operator*";
  if (catalogue_.is_customary(declaration.name) && !multiplies)
    return grades_[operand] >= (is_call ? Grade::made : Grade::held);
  return catalogue_.is_iterator(operand) ||
         ((computes_on_all_ || computed_[operand]) && (traits.on_device || traits.templated || traits.is_constexpr));
}

}  // namespace fatwood::slicer
