/* The C half of cross.go. */

void calledBack (void);

/* Like much optimised code, it has another use for the frame pointer's register. */
__attribute__ ((noinline)) void
count_in_c (void)
{
  for (unsigned i = 0; i < 1000000; i++)
    __asm__ volatile("xor %%ebp, %%ebp" ::: "rbp");
}

void
call_back (void)
{
  calledBack ();
  count_in_c ();
  __asm__ volatile("");
}
