// A program that is published in several ways, with a package. Each method that coverage should
// list is here; the compiler adds many more, for the record, the closure, the iterator and so on.

using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

record Receipt(int Total);

class Till
{
    public event Action Opened;

    public static IEnumerable<int> Items() { yield return 1; }

    public static async Task Pay() { await Task.Yield(); }

    public static object Unused(int price) => new { Price = price };

    public static Func<int> Forgotten(int price) => () => price;

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    public static void Ring()
    {
        Pricing.Rates.Compute(); // the busy line
    }

    static void Main()
    {
        new Till().Opened += null;
        foreach (int item in Items()) Ring();
        Pay().Wait();
    }
}
