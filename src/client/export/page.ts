import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { packageFile } from '../../local/package.js';

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Cpath d='M3 1l11 7-5 1.5L6.5 15z' fill='%233b66e0'/%3E%3C/svg%3E";

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/**
 * The viewer as one document, and a policy under which only its own script runs.
 * With `report` (JSON), it shows that run and may make no request. What is appended to it is part of its body.
 */
export async function viewerPage(report?: string): Promise<{ html: string; policy: string }> {
  const read = (name: string): Promise<string> => readFile(packageFile(`dist/viewer/${name}`), 'utf8');
  const [script, style] = await Promise.all([read('main.js'), read('main.css')]);
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    'img-src blob: data:',
    `connect-src ${report ? "'none'" : "'self'"}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Steadyhand</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
<div id="app"><noscript>The viewer needs JavaScript.</noscript></div>
${report ? `<script type="application/json" id="report">${report.replaceAll('<', '\\u003c')}</script>` : ''}
<script>${script}</script>
`;
  return { html, policy };
}
