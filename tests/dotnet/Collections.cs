// Makes collections of every kind, and prints how many of each generation the runtime counted.
// Large arrays bring on background collections. So do old objects, and those start with a younger one.

using System;
using System.IO;
using System.Linq;
using System.Threading;

class Collections
{
    class Order { public byte[] Data; }

    static readonly Order[] orders = new Order[6000];
    public static object Latest;

    static bool IsProfiler(string thread)
    {
        try { return File.ReadAllText(thread + "/comm") == "hotwick\n"; } catch (IOException) { return false; }
    }

    static void Main(string[] arguments)
    {
        if (arguments.Length > 0)
        {
            Console.WriteLine("ready");
            while (!Directory.GetDirectories("/proc/self/task").Any(IsProfiler)) Thread.Sleep(20);
        }
        int all = -GC.CollectionCount(0), older = -GC.CollectionCount(1), oldest = -GC.CollectionCount(GC.MaxGeneration);
        for (int round = 1, next = 0; round <= 300; round++)
        {
            for (int i = 0; i < 400; i++) orders[next++ % orders.Length] = new Order { Data = new byte[4000] };
            Latest = new byte[round % 100 > 70 ? 1 << 20 : 1];
            if (round % 100 == 0) GC.Collect();
        }
        all += GC.CollectionCount(0);
        older += GC.CollectionCount(1);
        oldest += GC.CollectionCount(GC.MaxGeneration);
        // Mono counts a collection in its own generation alone, and CoreCLR in the younger ones too.
        Console.WriteLine(GC.MaxGeneration == 1 ? all + " " + older : (all - older) + " " + (older - oldest) + " " + oldest);
    }
}
