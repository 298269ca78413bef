// Chinese fonts are named, since a page in English would otherwise often fall back to Japanese glyph forms.
const CHINESE = '"PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC"';

export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f6; --card: #fff; --inset: #edf0ef; --line: #dce1df; --edge: #7f8b88;
  --text: #1b2422; --quiet: #55615e; --accent: #0b6b63;
  --good: #17602e; --good-fill: #dff5e4; --warning: #744a00; --warning-fill: #fdf0cf; --error: #a31d22; --error-fill: #fde6e5;
  --good-mark: #a9e6b7; --error-mark: #f9bdb9; --keyword: #7a2d9b; --name: #0b539c;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", "DejaVu Sans Mono", monospace, ${CHINESE};
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101514; --card: #181f1e; --inset: #232c2a; --line: #2e3937; --edge: #6c7a77;
    --text: #e3eae8; --quiet: #a0aeab; --accent: #5fd4c4;
    --good: #8fe0a4; --good-fill: #16331f; --warning: #f3cd7a; --warning-fill: #392d10; --error: #ffaaa5; --error-fill: #421d1d;
    --good-mark: #23603a; --error-mark: #7d2c2c; --keyword: #dbaaf5; --name: #8cc4ff;
  }
}

* { box-sizing: border-box; }
body {
  margin: 0; background: var(--page); color: var(--text); overflow-wrap: break-word;
  font: 1rem/1.6 -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Liberation Sans", ${CHINESE}, sans-serif;
}
main, .site { padding-inline: max(1rem, 50% - 36rem); }
main { padding-bottom: 3rem; }
h1 { margin: 1.75rem 0 .75rem; font-size: 1.85rem; line-height: 1.25; letter-spacing: -.015em; }
h2 { margin: 0 0 .5rem; font-size: 1.05rem; line-height: 1.4; }
p { margin: .6rem 0; }
a { color: var(--accent); text-underline-offset: .18em; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
code, pre { font: .86em/1.55 var(--mono); unicode-bidi: isolate; }
code { padding: .1em .35em; border-radius: 4px; background: var(--inset); }
pre { margin: .6rem 0; padding: .7rem .85rem; border-radius: 8px; background: var(--inset); overflow-x: auto; tab-size: 4; }
pre code { padding: 0; font: inherit; }
dl, dd { margin: 0; }
dd { margin-bottom: .4rem; }
summary { padding: .3rem 0; color: var(--accent); cursor: pointer; }

.site { display: flex; flex-wrap: wrap; align-items: center; column-gap: 2rem; border-bottom: 1px solid var(--line); background: var(--card); }
.site nav { display: flex; flex-wrap: wrap; align-items: center; column-gap: 1.1rem; }
.site a { padding: .8rem 0; color: var(--quiet); text-decoration: none; }
.site a:hover { color: var(--text); }
.site a[aria-current] { color: var(--text); box-shadow: 0 -2px var(--accent) inset; }
.account { display: flex; flex-wrap: wrap; align-items: center; column-gap: .9rem; min-width: 0; margin-left: auto; font-size: .875rem; }
.account span { min-width: 0; font-weight: 600; }
.account a { text-decoration: underline; }
.site .brand { display: flex; align-items: center; gap: .55rem; color: var(--text); font-weight: 700; }

.quiet { color: var(--quiet); font-size: .875rem; }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.skip { position: absolute; top: .5rem; left: .5rem; z-index: 1; padding: .4rem .8rem; border-radius: 8px; background: var(--card); }
.skip:not(:focus) { clip-path: inset(50%); }
.lead { max-width: 54rem; margin-bottom: 1rem; font-size: 1.05rem; overflow: hidden; }
.card { position: relative; margin: 1rem 0; padding: 1rem 1.15rem; border: 1px solid var(--line); border-radius: 12px; background: var(--card); overflow: hidden; }
.empty { padding: 2.5rem 1rem; color: var(--quiet); text-align: center; }
.notice { padding: .6rem .9rem; border-radius: 8px; background: var(--warning-fill); color: var(--warning); }
.notice a { color: inherit; }
.facts, .badges, .summary { display: flex; flex-wrap: wrap; align-items: center; gap: .35rem 1rem; }
.facts > *, .badges > * { min-width: 0; }
.facts a { font-size: .875rem; }
.badges { gap: .35rem; }
.source > b { min-width: 8rem; }
.source > .quiet { flex: 1 1 16rem; }
.summary > * { min-width: 0; }
.summary { justify-content: space-between; color: var(--quiet); }
.badge { padding: .1rem .55rem; border-radius: 1rem; background: var(--line); color: var(--quiet); font-size: .78rem; font-weight: 600; }
.badge.good { background: var(--good-fill); color: var(--good); }
.badge.warning { background: var(--warning-fill); color: var(--warning); }
.badge.error { background: var(--error-fill); color: var(--error); }
.path, .path a { margin: 0; font: 700 .95rem/1.6 var(--mono); }
.rows { margin: 0; padding: 0; list-style: none; }
.rows > li { padding: .5rem 0; }
.rows > li + li { border-top: 1px solid var(--line); }
.rows p { margin: .2rem 0 0; }

.filters { display: flex; flex-wrap: wrap; align-items: end; gap: .5rem; }
input, select, button { min-width: 0; max-width: 100%; height: 2.6rem; padding: 0 .8rem; border: 1px solid var(--edge); border-radius: 8px; background: var(--card); color: inherit; font: inherit; }
input { flex: 99 1 20rem; }
input::placeholder { color: var(--quiet); }
select { flex: 1 1 auto; }
button { padding: 0 1.2rem; border: 0; background: var(--accent); color: var(--card); font-weight: 600; cursor: pointer; }
.compare { margin-top: .5rem; }
.compare label { flex: 1 1 16rem; min-width: 0; font-size: .875rem; }
.compare select { display: block; width: 100%; }
.pager { display: flex; align-items: center; justify-content: center; gap: 1rem; margin-top: 1rem; }
.actions { display: flex; flex-wrap: wrap; gap: .5rem; margin: 1.25rem 0; }
.pager a, .actions a { min-width: 0; padding: .35rem .9rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card); text-decoration: none; }

.bar { display: grid; grid-template-columns: 20rem 1fr 12.5rem; align-items: center; gap: .2rem 1rem; margin: .25rem 0; }
.bar svg { width: 100%; height: .7rem; fill: var(--accent); }
.bar + .bar svg { fill: var(--edge); }
.bar > :last-child { text-align: right; }
.cost > :last-child { margin-bottom: 0; }
.skills { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: .85rem; margin: 0; padding: 0; }
.skills .card { display: flex; flex-direction: column; gap: .45rem; margin: 0; }
.skills .card:hover { border-color: var(--accent); }
.skills :is(h2, h3, p) { margin: 0; }
.skills h3 { font-size: 1rem; }
.skills p { color: var(--quiet); font-size: .92rem; line-height: 1.5; }
.skills :is(h2, h3) a { text-decoration: none; }
.skills :is(h2, h3) a::after { content: ""; position: absolute; inset: 0; }
.skills .reason { color: var(--text); font-size: .85rem; }
.foot { margin-top: auto; padding-top: .2rem; font-size: .92rem; }
.foot a { position: relative; }
.weak { margin-top: 2rem; padding-top: 1rem; border-top: 1px solid var(--line); }
.weak > h2 { margin: 0; }
.weak .card { border-style: dashed; background: none; }
.problem > :last-child { margin-bottom: 0; }
.sameNamed { margin-top: .7rem; }

.columns { display: grid; grid-template-columns: minmax(0, 1fr) 23rem; column-gap: 1rem; }
.halves { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); column-gap: 1rem; margin-top: -1rem; }
.side { font-size: .92rem; }
.corner { position: absolute; top: 1rem; right: 1.15rem; font-size: .875rem; }
.command, .wraps, .diff, .numbered { white-space: pre-wrap; overflow-wrap: anywhere; }
.command:last-child { margin-bottom: 0; }
.caption { display: flex; align-items: end; justify-content: space-between; gap: .5rem; margin: .8rem 0 0; font-size: .875rem; font-weight: 600; }
.copy { flex: none; height: 1.6rem; padding: 0 .6rem; border: 1px solid var(--line); background: none; color: var(--accent); font-size: .78rem; }
.note { margin-top: -.3rem; }
.command { margin-top: .3rem; cursor: copy; -webkit-user-select: all; user-select: all; }
.side h3 { margin: .8rem 0 .1rem; font-size: .875rem; }
.side .folder { color: var(--quiet); }
.folder + .files { padding-left: .9rem; }
.items { margin: 0; padding: 0; list-style: none; }
.items li { padding: .15rem 0; }
.items a { text-decoration: none; }
.items a:hover { text-decoration: underline; }
.files li > span { flex: none; }
.files li { display: flex; align-items: baseline; gap: .5rem; padding: .3rem 0; }
.files a { flex: 1; min-width: 0; text-decoration: none; }
.files a:hover { text-decoration: underline; }
.diff { padding: .4rem 0; }
.diff > * { display: block; padding: 0 .85rem; text-decoration: none; }
.diff ins { background: var(--good-fill); color: var(--good); }
.diff del { background: var(--error-fill); color: var(--error); }
.diff mark { border-radius: 3px; color: var(--text); }
.diff ins mark { background: var(--good-mark); }
.diff del mark { background: var(--error-mark); }

.crumbs { margin-top: 1.5rem; color: var(--quiet); }
h1.file { margin-top: .1rem; font-size: 1.5rem; }
.numbered { padding: .5rem 0; }
.numbered > span { display: flex; }
.numbered a { flex: none; width: 6ch; padding-right: 1.5ch; color: var(--quiet); text-align: right; text-decoration: none; -webkit-user-select: none; user-select: none; }
.numbered a + * { flex: 1; min-width: 0; padding-right: .85rem; }
.numbered :target { background: var(--warning-fill); }
.numbered mark { background: var(--error-fill); color: var(--error); }
.content > .numbered { margin: -.5rem -1.15rem; background: none; }
.content > :is(.picture, .notice) + .numbered { margin-top: .5rem; }
.content .prose { border: 0; }
.content .prose > :first-child { margin-top: .3rem; }
.contents { font-size: .875rem; }
.contents ol { margin: 0 0 .8rem; padding: 0; list-style: none; }
.contents a { display: block; padding: .15rem 0; color: var(--quiet); text-decoration: none; }
.contents a:hover { color: var(--accent); }
.depth-1 { padding-left: .9rem; }
.depth-2 { padding-left: 1.8rem; }
.with-contents { display: grid; grid-template-columns: minmax(0, 1fr) 17rem; align-items: start; column-gap: 1.5rem; }
.with-contents .contents { position: sticky; top: 0; order: 1; max-height: 100vh; padding-top: 1rem; overflow-y: auto; }

.hljs-comment, .hljs-quote, .hljs-meta { color: var(--quiet); }
.hljs-keyword, .hljs-selector-tag, .hljs-literal, .hljs-doctag { color: var(--keyword); }
.hljs-string, .hljs-regexp, .hljs-addition { color: var(--good); }
.hljs-title, .hljs-section, .hljs-name, .hljs-attr, .hljs-attribute, .hljs-built_in, .hljs-type { color: var(--name); }
.hljs-number, .hljs-variable, .hljs-template-variable, .hljs-symbol { color: var(--warning); }
.hljs-deletion { color: var(--error); }
.hljs-subst { color: var(--text); }

/* A drawing with no background is nearly always made for a light one. */
.picture, .prose img { max-width: 100%; color-scheme: light; background: repeating-conic-gradient(#e9e9e9 0 25%, transparent 0 50%) 0 0 / 16px 16px #fff; }

.prose { border-top: 1px solid var(--line); }
.prose :is(p, li, h3, h4, h5, h6) { unicode-bidi: plaintext; }
.prose :is(h3, h4, h5, h6) { margin: 1.3em 0 .4em; font-size: 1rem; line-height: 1.3; }
.prose h3 { font-size: 1.45rem; }
.prose h4 { font-size: 1.2rem; }
.prose > :first-child { margin-top: 1rem; }
.prose :is(ul, ol) { margin: .6rem 0; padding-left: 1.6rem; }
.prose blockquote { margin: .8rem 0; padding-left: 1rem; border-left: 3px solid var(--line); color: var(--quiet); }
.prose hr { margin: 1.5rem 0; border: 0; border-top: 1px solid var(--line); }
.prose table { border-collapse: collapse; font-size: .92rem; }
.prose :is(th, td) { min-width: 4.5em; padding: .35rem .7rem; border: 1px solid var(--line); text-align: left; vertical-align: top; }
.prose th { background: color-mix(in srgb, var(--edge) 14%, transparent); }
.prose .align-center { text-align: center; }
.prose .align-right { text-align: right; }
/* A shadow at the edge while there is more to scroll to: the first layer moves with the table, and covers it at the end. */
.scrolls {
  margin: .8rem 0; overflow-x: auto;
  background: linear-gradient(var(--card) 0 0) right / 1rem 100% no-repeat local, linear-gradient(to left, var(--edge), transparent) right / .6rem 100% no-repeat;
}
.outside::after { content: "↗"; font-size: .8em; }
.missing { color: inherit; text-decoration: underline dotted var(--error); cursor: help; }

@media (max-width: 56rem) {
  h1 { font-size: 1.5rem; }
  .site nav { order: 1; flex: 1 1 100%; column-gap: .8rem; font-size: .92rem; }
  .site nav a { padding-top: .2rem; }
  .account { margin-left: 0; }
  .account a { padding: .3rem 0; }
  .site { justify-content: space-between; }
  .columns, .halves, .with-contents { display: block; }
  .with-contents .contents { position: static; max-height: 40vh; padding: 0; }
  /* Chinese may break after any character, so a table that had to fit would get columns of one. */
  .prose table { width: max-content; }
  .prose :is(th, td) { max-width: 16em; }
  .bar { grid-template-columns: 1fr 11.5rem; }
  .bar > :first-child { grid-column: 1 / -1; }
}
`;
