/* One of each kind of C++ function, and some with the symbols that Rust gives. */

#include "marks.h"

namespace shop
{
typedef unsigned long Count;

struct Cart {
  NOT_INLINED
  Cart ()
  {
    MARK ("constructor");
  }

  NOT_INLINED void
  add (int) const
  {
    MARK ("add-int");
  }

  NOT_INLINED void
  add (const char *, double)
  {
    MARK ("add-text");
  }

  __attribute__ ((always_inline)) void
  both (const char *label)
  {
    MARK (label);
  }
};

template <typename T>
NOT_INLINED T
largest (T value)
{
  MARK ("template");
  return value;
}

namespace
{
struct Till {
  __attribute__ ((always_inline)) void
  ring (const Cart &, const Count, void (*) (int), const char *const *) const
  {
    MARK ("local");
  }
};
} // namespace
} // namespace shop

void rust_legacy () __asm__("_ZN4shop4cart13Cart$LT$T$GT$3add17h0123456789abcdefE.llvm.42");
void rust_v0 () __asm__("_RINvNtCs1234_4shop4cart3addmEB4_");

NOT_INLINED void
rust_legacy ()
{
  MARK ("rust-legacy");
}

NOT_INLINED void
rust_v0 ()
{
  MARK ("rust-v0");
}

static void (shop::Cart::*volatile out_of_line) (const char *) = &shop::Cart::both;

int
main (int argc, char **argv)
{
  shop::Cart cart;

  cart.add (argc);
  cart.add (argv[0], argc);
  cart.both ("inlined-copy");
  (cart.*out_of_line) ("own-copy");
  shop::Till ().ring (cart, 1, nullptr, argv);
  [](int) __attribute__ ((always_inline))
  {
    MARK ("lambda");
  }
  (argc);
  rust_legacy ();
  rust_v0 ();
  return shop::largest<long> (argc) - 1;
}
