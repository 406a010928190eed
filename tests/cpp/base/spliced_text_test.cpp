#include "base/spliced_text.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "base/files.h"
#include "base/system.h"

namespace fatwood {
namespace {

std::string letters(std::size_t count, std::mt19937& random) {
  std::string text(count, ' ');
  for (char& letter : text) letter = static_cast<char>('a' + random() % 26);
  return text;
}

TEST(SplicedText, SharesWholePagesAndOutlastsItsFile) {
  std::mt19937 random(1);
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "piece";
  const std::string piece = letters(3 * page_size() + 7, random);
  const std::string before(page_size(), '#');
  write_file(file, piece);
  const SplicedText text(std::array<SplicedText::Part, 4>{{{before}, {piece, file}, {piece, file}, {"end"}}});
  EXPECT_EQ(text.shared_bytes(), on_windows ? 0 : 3 * page_size());
  EXPECT_EQ(text.with_end(text.view().size(), "more").shared_bytes(), text.shared_bytes());

  fs::remove(file);
  text.release_pages();
  EXPECT_EQ(text.view(), before + piece + piece + "end");
  EXPECT_EQ(text.with_end(text.view().size() - 3, "").view(), before + piece + piece);
}

TEST(SplicedText, IsItsPartsWhateverTheirSizes) {
  std::mt19937 random(2);
  const TemporaryFolder folder;
  for (int round = 0; round < 100; ++round) {
    std::array<std::string, 3> texts;
    std::vector<SplicedText::Part> parts;
    std::string whole;
    for (std::string& text : texts) {
      text = letters(random() % 3 * page_size() + random() % 2, random);
      parts.push_back({text, folder.path() / unique_name()});
      write_file(parts.back().file, text.substr(0, random() % 4 == 0 ? text.size() / 2 : text.size()));
      whole += text;
    }
    const SplicedText spliced(parts);
    const std::size_t offset = random() % (whole.size() + 1);
    spliced.release_pages();
    ASSERT_EQ(spliced.view(), whole);
    ASSERT_EQ(spliced.with_end(offset, "end").view(), whole.substr(0, offset) + "end");
  }
}

}  // namespace
}  // namespace fatwood
