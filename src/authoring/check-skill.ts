import { posix } from 'node:path';
import type { SkillHandle } from '../catalog/handle.js';
import { SKILL_FILE } from '../contract/names.js';
import { SHARED_FOLDER } from '../contract/prompts.js';
import { decodeText } from '../contract/text.js';
import { hiddenTextByFile } from '../inventory/additions.js';
import { scanFile, scanFrontmatter, type HiddenText } from '../inventory/inventory.js';
import { droppedBy, ineligibilities } from '../protocols/eligibility.js';
import { warning, type Finding } from '../skill/finding.js';
import { parseFrontmatter } from '../skill/format/frontmatter.js';
import { withheldSecrets } from '../skill/files/omitted-files.js';
import { listFiles } from '../skill/files/list-files.js';
import { isInvocable } from '../skill/format/frontmatter-flags.js';
import { splitFrontmatter } from '../skill/format/split.js';
import { pathWithin } from '../skill/tree.js';
import { brokenLinksOf } from './broken-links.js';
import { checkDescription } from './description.js';
import { checkInstructions } from './instructions.js';
import { summarizeMarkdown, type MarkdownLink } from './markdown.js';
import { whyMentionFails, type Surroundings } from './references.js';

export type Position = Pick<Finding, 'file' | 'line'>;

/** A file outside the skill, as a command or a sentence names it. */
const OUTSIDE_FILE = /(?<![\w./-])(?:\$\{?CLAUDE_PLUGIN_ROOT\}?|\.\.)\/[\p{L}\p{N}_./-]{0,500}\.\w+/gu;

const at = (position: Position, findings: Finding[]) => findings.map((finding) => ({ ...finding, ...position }));

async function descriptionLine(skill: SkillHandle): Promise<number | undefined> {
  const bytes = await skill.bytes(skill.file(SKILL_FILE));
  const split = splitFrontmatter(bytes, true);
  if (split.kind !== 'found') return undefined;
  const yaml = bytes.toString('utf8', split.yamlStart, split.yamlEnd).replaceAll('\r\n', '\n');
  return parseFrontmatter(yaml, split.openingLine + 1).lineOf('description');
}

async function checkLinks(skill: SkillHandle, surroundings: Surroundings): Promise<Finding[]> {
  const { instructions, firstLine, files } = skill;
  const text = async (path: string) => decodeText(await skill.bytes(files.get(path)!)) ?? '';
  const broken = await brokenLinksOf({ instructions, firstLine, files, text }, surroundings);
  return broken.map(({ problem, file, line }) => warning('reference-missing', problem, { file, line }));
}

async function checkMentions(
  skill: SkillHandle,
  links: MarkdownLink[],
  surroundings: Surroundings,
): Promise<Finding[]> {
  const seen = new Set(links.map(({ target }) => target.replace(/[#?].*/s, '')));
  const findings: Finding[] = [];
  for (const [index, line] of skill.instructions.split('\n').entries()) {
    for (const [written] of line.matchAll(OUTSIDE_FILE)) {
      const problem = seen.has(written) ? undefined : await whyMentionFails(written, surroundings);
      seen.add(written);
      if (problem)
        findings.push(warning('reference-missing', problem, { file: SKILL_FILE, line: skill.firstLine + index }));
    }
  }
  return findings;
}

/** `checked` has the shared files that were checked with an earlier skill, and gains this one's. */
async function checkInvisibleText(skill: SkillHandle, description: Position, checked: Set<string>): Promise<Finding[]> {
  const { entry } = skill;
  const runs: HiddenText[] = [];
  for (const file of skill.files.values()) {
    const inSource = file.isShared ? pathWithin(SHARED_FOLDER, file.path) : undefined;
    if (inSource !== undefined && checked.has(`${entry.source}/${inSource}`)) continue;
    if (inSource !== undefined) checked.add(`${entry.source}/${inSource}`);
    const path = inSource === undefined ? file.path : posix.relative(`/${entry.path}`, `/${inSource}`);
    runs.push(...(await scanFile({ ...file, path }, await skill.read(file))).hiddenText);
  }
  const escaped = scanFrontmatter(entry.version.header.frontmatter, { hosts: [], hiddenText: runs }).hiddenText;
  return hiddenTextByFile([...runs, ...escaped]).map(({ summary, file, line = description.line }) => {
    const message = `A model reads characters here that a reviewer does not see: ${summary}. Delete them.`;
    return warning('invisible-text', message, { file, line });
  });
}

async function checkClients(skill: SkillHandle): Promise<Finding[]> {
  const listings = (await ineligibilities(skill)).map(
    ({ protocol, reason }) =>
      `The ${protocol} listing leaves this skill out, though REST and the agent tools serve it. ${reason}`,
  );
  return [...listings, ...(await droppedBy(skill))].map((message) => ({
    level: 'info',
    code: 'protocol-ineligible',
    message,
  }));
}

/** What can be said of one served skill beyond the server's own rules, and where its description stands. */
export async function checkSkill(
  skill: SkillHandle,
  surroundings: Surroundings,
  checkedFiles: Set<string>,
): Promise<{ findings: Finding[]; description: Position }> {
  const { entry, instructions, firstLine, diagnostics } = skill;
  const description = { file: SKILL_FILE, line: await descriptionLine(skill) };
  const outline = summarizeMarkdown(instructions);
  const findings = [
    ...at(description, checkDescription(entry.version.header, isInvocable(entry.version))),
    // An empty body may start past the file's last line.
    ...at({ file: SKILL_FILE, line: instructions ? firstLine : 1 }, checkInstructions(instructions, outline)),
    ...(await checkLinks(skill, surroundings)),
    ...(await checkMentions(skill, outline.links, surroundings)),
    ...withheldSecrets(await listFiles(entry.version), entry.version),
    ...(await checkInvisibleText(skill, description, checkedFiles)),
    ...at({ file: SKILL_FILE, line: 1 }, await checkClients(skill)),
  ];

  // A skill.md is served as SKILL.md, but an editor must be sent to the name that it has.
  const spelled = diagnostics.find(({ code }) => code === 'file-name-case')?.file ?? SKILL_FILE;
  return {
    findings: findings.map((finding) => (finding.file === SKILL_FILE ? { ...finding, file: spelled } : finding)),
    description: { ...description, file: spelled },
  };
}
