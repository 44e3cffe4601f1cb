// With an argument it keeps collecting a large heap. Without one it only computes.
using System;

static class Garbage
{
    static ulong Compute(ulong x)
    {
        for (int i = 0; i < 200000000; i++)
            x = x * 6364136223846793005 + (x >> 7);
        return x;
    }

    static void Main(string[] arguments)
    {
        if (arguments.Length == 0)
        {
            Console.WriteLine(Compute(1));
            return;
        }
        var kept = new object[200000];
        for (int i = 0; i < kept.Length; i++)
            kept[i] = new object[1];
        for (int i = 0; i < 60; i++)
            GC.Collect();
        GC.KeepAlive(kept);
    }
}
