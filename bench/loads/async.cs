// Async methods for bench/run. It takes the number of resumptions and the steps of work after each,
// and prints the nanoseconds that they took.
using System;
using System.Diagnostics;
using System.Threading.Tasks;

static class Load
{
    static ulong Compute(int steps, ulong x)
    {
        for (int i = 0; i < steps; i++)
            x = x * x + 3;
        return x;
    }

    static async Task<ulong> Leaf(int steps, ulong x)
    {
        await Task.Yield();
        return Compute(steps, x);
    }

    // Each request is resumed twice: in Leaf(), and then here.
    static async Task<ulong> Serve(int nRequests, int steps)
    {
        ulong x = 1;
        for (int i = 0; i < nRequests; i++)
            x = Compute(steps, await Leaf(steps, x));
        return x;
    }

    static int Main(string[] args)
    {
        int nResumptions = int.Parse(args[0]), steps = int.Parse(args[1]);
        Serve(100, steps).Wait();
        var clock = Stopwatch.StartNew();
        ulong result = Serve(nResumptions / 2, steps).Result;
        Console.WriteLine(clock.Elapsed.Ticks * 100);
        return result == 2 ? 1 : 0;
    }
}
