#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace fatwood {

// Calls work(index) for every index below `count`, on a few threads if each would get `share` of them.
template <class Work>
void for_each_index(std::size_t count, std::size_t share, const Work& work) {
  constexpr std::size_t most_threads = 6;  // the work is mostly system calls, which stop scaling about here
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> helpers;
  if (count >= 2 * share) {
    const auto threads = std::min<std::size_t>({count / share, std::thread::hardware_concurrency(), most_threads});
    while (helpers.size() + 1 < threads) helpers.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace fatwood
