const DEFAULT_PORTS: Record<string, string> = { 'http:': '80', 'ws:': '80', 'https:': '443', 'wss:': '443' };

/** Whether a URL belongs to one of the sites. `*.example` covers subdomains only; a site with no port covers all. */
export function onSites(url: string, sites: readonly string[]): boolean {
  if (!URL.canParse(url)) return false;
  const { hostname, port, protocol } = new URL(url);
  return sites.some((site) => {
    const [, wildcard, host = '', sitePort] = /^(\*\.)?(.*?)(?::(\d+))?$/.exec(site) ?? [];
    if (!URL.canParse(`http://${host}`)) return false;
    const siteHost = new URL(`http://${host}`).hostname;
    if (sitePort && sitePort !== (port || DEFAULT_PORTS[protocol])) return false;
    return wildcard ? hostname.endsWith(`.${siteHost}`) : hostname === siteHost;
  });
}
