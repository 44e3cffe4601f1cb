// Methods that share a name, with costs and counts that are known by construction.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

#if MOVED
#line 11
#endif
struct Wide { public long A, B; }

static class Shelf<T>
{
    [MethodImpl(MethodImplOptions.NoInlining)] public static int Put() { return 1; }
}

static class Names
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
#if NET
    const MethodImplOptions Optimised = MethodImplOptions.AggressiveOptimization;
#else
    const MethodImplOptions Optimised = 0;
#endif
    static long unitNs;

    [DllImport("libc")] static extern int clock_gettime(int clock, out Wide time);

    static long ReadThreadTime()
    {
        Wide time;
        clock_gettime(3, out time);
        return time.A * 1000000000 + time.B;
    }

    [MethodImpl(Apart)]
    static long Burn(int units)
    {
        long x = 1;
        for (long end = ReadThreadTime() + units * unitNs; ReadThreadTime() < end;)
            for (int i = 0; i < 50000; i++)
                x = x * 2862933555777941757 + (x >> 9);
        return x & 1;
    }

    [MethodImpl(Apart)] static long Read(int number) { return Burn(1) + 1; }
    [MethodImpl(Apart)] static long Read(string text) { return Burn(9) + 1; }
    [MethodImpl(Apart)] static long Keep<T>() { return Burn(typeof(T) == typeof(Wide) ? 9 : 1) + 1; }
    [MethodImpl(Apart)] static long Apply(Func<long> work) { return work() + 1; }

    [MethodImpl(Apart)]
    static long Route(int one)
    {
        long sum = Apply(() => Burn(1) + 1); // first lambda
        sum += Apply(() => Burn(8) + one); // second lambda
        return sum + Apply(() => Burn(1) + 2); // third lambda
    }

    [MethodImpl(Apart | Optimised)]
    static long Steps()
    {
        long a = Burn(1); // first step
        long b = Burn(3); // second step
        long c = Burn(6); // third step
        return a + b + c;
    }

    static long Pair() { return Apply(() => 1) + Apply(() => 2); } // two lambdas

    static long Once()
    {
        long sum = 0;
        for (int i = 0; i < 500; i++)
            sum += Apply(() => 1);
        return sum;
    }

    static async Task Pause()
    {
        for (int i = 0; i < 10; i++)
            await Task.Yield();
    }

    static void Later()
    {
        Func<Task> work = async () => { await Task.Yield(); await Task.Yield(); };
        for (int i = 0; i < 3; i++)
            work().Wait();
    }

    static IEnumerable<int> Count()
    {
        try {
            for (int i = 0; i < 10; i++)
                yield return i;
        } finally {
            Burn(0);
        }
    }

    static void Calls()
    {
        Once();
        Pair();
        Pause().Wait();
        Later();
        for (int i = 0; i < 2; i++)
            foreach (int item in Count()) { }
        for (int i = 0; i < 7; i++)
            Read(i);
        for (int i = 0; i < 3; i++)
            Read("text");
        for (int i = 0; i < 4; i++)
            Shelf<int>.Put();
        Shelf<string>.Put();
        Shelf<Exception>.Put();
    }

    static void Shares()
    {
        Read(1);
        Read("text");
        Keep<int>();
        Keep<Wide>();
        Route(1);
        Steps();
    }

    static void Main(string[] arguments)
    {
        if (arguments[0] == "calls") {
            Calls();
            return;
        }
        Shares();
        if (arguments.Length > 1) {
            Console.WriteLine("ready");
            Console.ReadLine();
        }
        unitNs = long.Parse(arguments[0]) * 1000000;
        Shares();
    }
}
