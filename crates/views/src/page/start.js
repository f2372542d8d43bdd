// A file shows the view that it holds. An app asks its host for the view that a tool's reply names.

function showFailure(error) {
  document.querySelector("main")?.remove();
  document.body.append(element("main", {}, element("p", { className: "warning" }, error.message)));
  document.body.dataset.state = "failed";
}

function runAsApp() {
  const pending = new Map();
  let lastId = 0;
  const send = body => parent.postMessage({ jsonrpc: "2.0", ...body }, "*");
  const request = (method, params) => new Promise((resolve, reject) => {
    pending.set(++lastId, reply => reply.error ? reject(new Error(reply.error.message)) : resolve(reply.result));
    send({ id: lastId, method, params });
  });

  async function showReply({ structuredContent: reply }) {
    if (!reply.ok) throw new Error(reply.message ?? reply.error);
    // The analysis of peak loads makes no view unless one is wanted.
    if (!reply.view_uri) {
      return showReply(await request("tools/call", { name: "plot_results", arguments: { kind: "peak_loads", run_id: reply.run_id } }));
    }
    const { contents } = await request("resources/read", { uri: reply.view_uri });
    await showView(JSON.parse(contents[0].text));
  }

  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    if (data?.method === "ui/notifications/tool-result") showReply(data.params).catch(showFailure);
    if (data?.id === undefined) return;
    if (data.method) return send({ id: data.id, result: {} });
    pending.get(data.id)?.(data);
    pending.delete(data.id);
  });
  const appInfo = { name: "bem-mcp views", version: "1" };
  request("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" }).then(() => {
    send({ method: "ui/notifications/initialized", params: {} });
    const height = () => Math.min(document.body.offsetHeight, 900);
    new ResizeObserver(() => send({ method: "ui/notifications/size-changed", params: { height: height() } })).observe(document.body);
  }, showFailure);
}

const ownView = JSON.parse(document.getElementById("view").textContent);
if (ownView) showView(ownView);
else runAsApp();
