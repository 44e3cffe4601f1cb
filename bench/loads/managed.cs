// Fixed amounts of work for bench/run. Prints the nanoseconds that the work took.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

static class Load
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Descend(int depth, ulong x)
    {
        if (depth > 0)
            return Descend(depth - 1, x) + 1;
        for (int i = 0; i < 2000; i++)
            x = x * x + 3;
        return x;
    }

    static ulong Compute()
    {
        ulong x = 1;
        for (int i = 0; i < 150000; i++)
            x = Descend(30, x);
        return x;
    }

    static ulong Allocate()
    {
        ulong total = 0;
        for (int round = 0; round < 400; round++)
        {
            Dictionary<string, int> table = Enumerable.Range(0, 10000).ToDictionary(i => "key" + i);
            total += (ulong)table.OrderBy(pair => pair.Value * 7919 % 10007).First().Value;
        }
        return total;
    }

    // Its threads wait until the input ends.
    static int Idle(int threads)
    {
        var never = new ManualResetEvent(false);
        for (int i = 0; i < threads; i++)
            new Thread(() => never.WaitOne()) { IsBackground = true }.Start();
        Console.In.ReadToEnd();
        return 0;
    }

    static int Main(string[] args)
    {
        if (args[0] == "idle")
            return Idle(int.Parse(args[1]));
        var clock = Stopwatch.StartNew();
        ulong result = args[0] == "compute" ? Compute() : Allocate();
        Console.WriteLine(clock.Elapsed.Ticks * 100);
        return result == 1 ? 1 : 0;
    }
}
