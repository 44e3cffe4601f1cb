// Allocates on request: each line of input is one round.
using System;
using System.Runtime.CompilerServices;

class Small { public long A, B, C, D, E, F, G, H, I, J, K, L, M, N; }

static class Churner
{
    static volatile object kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void MakeSmall()
    {
        for (int i = 0; i < 1600000; i++)
            kept = new Small();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void MakeLarge()
    {
        for (int i = 0; i < 50; i++)
            kept = new long[250000];
    }

    static void Main()
    {
        Console.WriteLine("ready");
        for (string line; (line = Console.ReadLine()) != null;) {
            if (line == "small")
                MakeSmall();
            else
                MakeLarge();
            Console.WriteLine("done");
        }
    }
}
