#pragma once

#include <random>
#include <set>
#include <string>
#include <vector>

namespace fatwood {

// A small library of classes, conversions, overloads and specialisations in nested scopes, and questions about it. The
// questions always compile, since each asks first whether its expression is valid.
class RandomLibrary {
 public:
  // No name is shared between libraries of different numbers, so one program can hold many without one keeping
  // another's declarations alive.
  RandomLibrary(int number, bool converts_to_anything, std::mt19937& random);

  std::string header;
  std::string questions;  // statements that print

 private:
  struct Class {
    std::string name;  // qualified
    std::string space;
  };

  bool one_in(unsigned count) { return random_() % count == 0; }
  template <class Item>
  const Item& pick(const std::vector<Item>& items) {
    return items[random_() % items.size()];
  }
  std::string type();
  std::string parameter();
  std::string function(const std::string& scope, const std::string& name, const std::string& parameters);
  void add_to(const std::string& space, const std::string& text);
  void add_class();
  void add_overload();
  void add_specialisation();
  void add_question();

  std::mt19937& random_;
  std::string suffix_;
  bool converts_to_anything_;
  std::vector<std::string> spaces_;
  std::vector<Class> classes_;
  std::vector<std::string> asked_types_;
  std::set<std::string> signatures_;
  int answers_ = 1;
};

}  // namespace fatwood
