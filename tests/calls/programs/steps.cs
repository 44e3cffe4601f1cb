// Takes three steps, each at a SIGWINCH. Late() is first compiled in the second.
using System;
using System.Runtime.InteropServices;
using System.Threading;

static class Steps
{
    static int sink;

    static void Early() => sink++;

    static void Late() => sink++;

    static void OnlySecond() => sink++;

    static void Main()
    {
        var asked = new SemaphoreSlim(0);
        using var handler = PosixSignalRegistration.Create(PosixSignal.SIGWINCH, signal =>
        {
            signal.Cancel = true;
            asked.Release();
        });
        for (int step = 0, times = 1; step < 3; step++, times *= 10)
        {
            Console.WriteLine("ready");
            asked.Wait();
            for (int i = 0; i < times; i++)
            {
                Early();
                if (step > 0)
                    Late();
                if (step == 1)
                    OnlySecond();
            }
        }
    }
}
