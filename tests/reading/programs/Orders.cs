// An ASP.NET Core service that loads itself over loopback. The hot method is behind an await.
using System.Linq;
using System.Net.Http;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.Extensions.Logging;

var builder = WebApplication.CreateBuilder(args);
builder.Logging.ClearProviders();
var app = builder.Build();
app.Urls.Add("http://127.0.0.1:0");
app.MapGet("/quote", async () => await Pricing.QuoteAsync());
await app.StartAsync();

using var client = new HttpClient(new SocketsHttpHandler { UseProxy = false });
for (int i = 0; i < 200; i++)
    await client.GetStringAsync(app.Urls.First() + "/quote");
await app.StopAsync();

static class Pricing
{
    public static async Task<ulong> QuoteAsync()
    {
        ulong first = HotPrice(1);
        await Task.Yield();
        return HotPrice(first);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong HotPrice(ulong order)
    {
        for (int i = 0; i < 2500000; i++)
            order = order * 6364136223846793005 + (order >> 7);
        return order;
    }
}
