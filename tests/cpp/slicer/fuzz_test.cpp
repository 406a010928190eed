// Any text is either sliced or refused. FUZZ_ROUNDS asks for a longer run.
#include <array>
#include <cstdlib>
#include <random>
#include <sstream>

#include "slicer/sliced.h"

namespace fatwood::slicer {
namespace {

constexpr std::string_view library = R"seed(
namespace n { inline namespace v { template < class T , int N = ( 1 > 2 ) > struct Box ; } using namespace v ; }
namespace m = n ; extern "C" { int puts ( const char * , ... ) ; typedef struct { int a , * b [ 2 ] ; } Pod , * PodPtr ; }
namespace n { enum class Kind : char { a , b = 1 < 2 } ; enum { c , d } ; struct Base { virtual ~ Base ( ) { } virtual int f ( ) = 0 ; } ;
template < class T , int N > struct v :: Box : Base , T { using T :: T ; Box ( int x = 0 ) : T { x } , y ( x ) { } int y : 3 ;
  template < class U > operator U * ( ) const && noexcept ( true ) ; int f ( ) override ; static inline int z = puts ( "z" ) ;
  friend bool operator == ( const Box & , const Box & ) { return true ; } union { int p ; float q ; } ; private : friend struct Other ; } ;
template < class T , int N > int Box < T , N > :: f ( ) try { for ( auto [ a , b ] : * this ) return a ; } catch ( ... ) { }
template < > struct Box < Kind , 1 > { } ; extern template struct Box < Base > ; Box ( char ) -> Box < Base > ;
template < class T > concept Small = requires ( T t ) { t . f ( ) ; } && sizeof ( T ) < 4 ;
template < Small T , template < class > class F > requires Small < T > auto g ( T && t ) -> decltype ( t -> f ( ) ) { using std :: swap ; return [ & ] < class U > ( U u ) { return swap ( t , u ) ; } ( 1 ) ; }
[[ nodiscard ]] __attribute__ ( ( always_inline , device ) ) static inline int operator "" _k ( unsigned long long ) { return R"x(})x" [ 0 ] + 1'0 ; }
using Alias = typename Box < Base > :: template Inner < int > ; static_assert ( sizeof ( Pod ) > 0 , "" ) ; int ( * h ( int ) ) ( char ) ; }
)seed";
constexpr std::string_view user = R"seed(
template < class T > __attribute__ ( ( global ) ) void k ( T ) { }
int main ( ) { using namespace m ; namespace o = n :: v ; o :: Box < Pod > b ( { 1 } ) ; struct L : Base { } l ;
  k < < < 1 , 1 > > > ( & Base :: f ) ; return g ( b ) + 1_k + ( b == b ) + static_cast < int > ( Kind :: a ) + h ( c ) ( 'x' ) ; }
)seed";

int rounds() {
  const char* asked = std::getenv("FUZZ_ROUNDS");
  return asked == nullptr ? 500 : std::stoi(asked);
}

std::vector<std::string> words_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  return {std::istream_iterator<std::string>(stream), {}};
}

bool is_bracket(const std::string& word) { return word.find_first_of("()[]{}") != std::string::npos; }

// Brackets stay where they are, or nearly every text would be refused at once.
std::string mutated(std::vector<std::string> words, std::mt19937& random) {
  for (auto edits = random() % 12; edits > 0; --edits) {
    std::string& word = words[random() % words.size()];
    std::string& other = words[random() % words.size()];
    if (is_bracket(word) || is_bracket(other)) continue;
    switch (random() % 5) {
      case 0:
        word.clear();
        break;
      case 1:
        word = other;
        break;
      case 2:
        std::swap(word, other);
        break;
      case 3:
        word += ' ' + other;
        break;
      default:
        word = "( " + word + " )";
    }
  }
  std::string text;
  for (const std::string& word : words) text += word + (random() % 9 == 0 ? '\n' : ' ');
  return text;
}

bool is_sliced(std::string_view library_text, std::string_view user_text, bool cuda) {
  try {
    Sliced slice(library_text, user_text, {.cuda = cuda});
    EXPECT_LE(slice->statistics().kept_tokens, slice->statistics().tokens);
    EXPECT_FALSE(slice->explain("Box").empty());
    if (user_text.size() % 2 == 0) slice->shrink();
    slice->widen(slice.misses("_ZN1n1v3BoxI3PodLi0EE1fEv"));
    slice->widen_fully();
    EXPECT_FALSE(slice->text(0).empty());
    return true;
  } catch (const CannotSlice&) {
    return false;
  }
}

TEST(Fuzz, MangledDeclarations) {
  std::mt19937 random(1);
  const std::vector<std::string> library_words = words_of(library);
  const std::vector<std::string> user_words = words_of(user);
  int sliced = 0;
  for (int round = 0; round < rounds(); ++round) {
    const std::string library_text = mutated(library_words, random);
    sliced += is_sliced(library_text, mutated(user_words, random), round % 4 == 0) ? 1 : 0;
  }
  EXPECT_GT(sliced, rounds() / 2);
}

TEST(Fuzz, ASavedIndexChangesNoSlice) {
  std::mt19937 random(3);
  const std::vector<std::string> library_words = words_of(library);
  const std::vector<std::string> user_words = words_of(user);
  int saved = 0;
  for (int round = 0; round < rounds() / 2; ++round) {
    const std::array<std::string, 2> headers = {"# 1 \"a.h\" 1 3\n#pragma pack(1)\nstruct First;\n#define A\n",
                                                "# 1 \"b.h\" 1 3\n" + mutated(library_words, random) + '\n'};
    const std::string own = mutated(user_words, random);
    const auto text_in = [&](const std::string& source) {
      const std::string place = "# 2 \"" + source + '"';
      return place + '\n' + headers[0] + place + " 2\n" + headers[1] + place + " 2\n" + own + '\n';
    };
    const auto pieces_of = [&](std::string_view text) {
      return std::vector{text.substr(text.find(headers[0]), headers[0].size()),
                         text.substr(text.find(headers[1]), headers[1].size())};
    };
    const std::string first = text_in("one.cpp");
    const std::string second = text_in("a much longer name.cpp");
    const std::string index = save_index(first, pieces_of(first), {});
    saved += index.empty() ? 0 : 1;
    const auto slice_with = [&](const Options& options) -> std::string {
      try {
        const Slice slice(std::vector<std::string_view>{second}, options);
        return slice.text(0) + slice.explain("Box");
      } catch (const CannotSlice& refusal) {
        return refusal.what();
      }
    };
    ASSERT_EQ(slice_with({.saved = {{pieces_of(second), index}}}), slice_with({}));
  }
  EXPECT_GT(saved, rounds() / 4);
}

TEST(Fuzz, MangledBytes) {
  constexpr std::string_view odd_bytes = "\"'\\#\n\r/*R(<:%.8u\xEF\xFF";
  std::mt19937 random(2);
  int sliced = 0;
  for (int round = 0; round < rounds(); ++round) {
    std::string text(library);
    for (auto edits = random() % 3; edits > 0; --edits) {
      text[random() % text.size()] = random() % 8 == 0 ? '\0' : odd_bytes[random() % odd_bytes.size()];
    }
    if (round % 8 == 0) text.resize(random() % text.size());
    sliced += is_sliced(text, user, false) ? 1 : 0;
  }
  EXPECT_GT(sliced, rounds() / 4);
}

}  // namespace
}  // namespace fatwood::slicer
