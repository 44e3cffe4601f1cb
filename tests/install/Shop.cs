// Stands for the user's program. With the argument "serve", it runs until its input ends.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

static class Shop
{
    static volatile bool serving;
    static long sum;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Checkout(int items)
    {
        for (int i = 0; i < items; i++)
            sum = sum * 31 + i;
    }

    static void Checkout() => Checkout(30000000);

    static void Main(string[] arguments)
    {
        serving = arguments.Length > 0 && arguments[0] == "serve";
        if (serving)
            new Thread(() => { Console.In.ReadToEnd(); serving = false; }).Start();
        Console.WriteLine("ready");
        do
            Checkout();
        while (serving);
        GC.Collect();
    }
}
