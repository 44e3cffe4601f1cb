/* Inlined calls whose instructions are shuffled together, so that each has a list of ranges. */

unsigned long interleave (const unsigned long *words, int count);

static inline unsigned long
rotate (unsigned long word, int by)
{
  return (word << by) ^ (word >> (61 - by));
}

static inline unsigned long
mix (unsigned long state, unsigned long word)
{
  if (__builtin_expect (word == 7, 0))
    return state / (word + state % 13 + 1);
  return rotate (state * 31 + word, 5) + rotate (word, 11);
}

unsigned long
interleave (const unsigned long *words, int count)
{
  unsigned long first = 1, second = 2;

  for (int i = 0; i + 1 < count; i += 2) {
    first = mix (first, words[i]);
    second = mix (second, words[i + 1]);
  }
  return first ^ second;
}
