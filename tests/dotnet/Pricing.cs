// The code of a package.

using System.Diagnostics;

namespace Pricing;

public static class Rates
{
    public static long Compute()
    {
        long sum = 0;
        for (var end = Process.GetCurrentProcess().TotalProcessorTime.TotalMilliseconds + 200;
             Process.GetCurrentProcess().TotalProcessorTime.TotalMilliseconds < end;)
            for (int i = 0; i < 5000000; i++) sum = sum * 31 + i;
        return sum;
    }
}
