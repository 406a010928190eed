#include "base/jobserver.h"

namespace fatwood {

// Here the launcher runs one compiler at a time, and so needs no further slot.
std::shared_ptr<Jobserver> Jobserver::find(const Environment& /*environment*/) { return nullptr; }

bool Jobserver::borrow_up_to(std::size_t count) { return tokens_.size() >= count; }

void Jobserver::keep_at_most(std::size_t count) { tokens_.resize(std::min(tokens_.size(), count)); }

}  // namespace fatwood
