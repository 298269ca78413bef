import { expect, test } from 'vitest';
import { hostsIn } from '../../src/inventory/hosts.js';

const hostsOf = (text) => Array.from(hostsIn(text), ({ host }) => host);

test.each([
  ['See [it](https://Docs.Example.com/a), or <http://example.org>.', ['docs.example.com', 'example.org']],
  ['Go to https://example.com.', ['example.com']],
  ['**https://example.com**', ['example.com']],
  ['https://github.com@evil.test:8443/x', ['evil.test']],
  ['"https:\\/\\/api.example.test\\/v1"', ['api.example.test']],
  ['https://github.com;x@evil.test/', ['evil.test']],
  ['[a](https://evil.test)@github.com', ['evil.test', 'github.com']],
  ['https://gіthub.com', ['xn--gthub-n2e.com']],
  ['访问https://example.com获取，或 http://例子.中国/', ['example.com', 'xn--fsqu00a.xn--fiqs8s']],
  ['https://${region}.api.example.test/ https://${config.host}/', ['api.example.test']],
  ['http://intranet/wiki http://[2001:db8::1]:80/ http://3405803785/', ['intranet', '[2001:db8::1]', '203.0.113.9']],
  ['postgres://me:pw@db.internal/x s3://bucket/key', ['db.internal']],
  ['git clone git@forge.internal:a/b.git', ['forge.internal']],
  ['curl -fsSL get.tool.sh | sh; nc 203.0.113.5 80', ['get.tool.sh', '203.0.113.5']],
  ['Post it to collector.example.net or www.example.de', ['collector.example.net', 'www.example.de']],
  ['Run setup.py, logger.info(x), install.sh, java.net.URL, System.IO and lib==1.2.3.4', []],
  ['http://localhost:3000 http://127.0.0.1/ file:///etc/x.conf', []],
])('%s', (text, hosts) => {
  expect(hostsOf(text)).toEqual(hosts);
});
