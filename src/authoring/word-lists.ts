import { termOf } from '../search/tokens.js';

/** Words that could stand in the description of any skill at all, as the terms that search makes of them. */
export const GENERIC_TERMS: ReadonlySet<string> = new Set(
  `able agent ai anything anytime application app appropriate ask assist assistance assistant awesome basic best better
  capability claude code coding common comprehensive computer content data deal describe description developer development
  different document easy easier effective efficient engineering etc everything example expert feature file fixme
  general generic get give good great guidance handle help helper helpful improve information issue job kind like
  lot make manage many matter miscellaneous misc much necessary need nice one operation placeholder powerful
  practice problem process program programming project prompt provide purpose quality question quick range
  related relevant request require sample several simple skill smart software solution solve something stuff
  support task tbd thing todo tool type use useful user utility variety various want way well whatever whenever wide work
  activity amazing boost convenient daily day enhance everyday fast faster friendly handy life productive productivity
  really seamless simplify situation someone streamline time ultimate versatile`
    .split(/\s+/)
    .map(termOf),
);

/** The same in Chinese, with its particles. Longer ones first, since they become a pattern. */
export const GENERIC_CHINESE = new RegExp(
  `各种各样 这是 一个 一些 这个 帮助 幫助 帮忙 协助 協助 辅助 助手 处理 處理 解决 解決 完成 进行 進行 执行 提供 支持 管理 提高 提升 效率 相关 相關 有关 关于
  各种 各種 各类 多种 所有 任何 一切 日常 常见 通用 一般 方面 问题 問題 任务 任務 工作 事情 事务 东西 内容 信息 数据 文件 文档 项目 软件 軟體 軟件 代码 编程 开发
  程序 工具 技能 功能 能力 操作 用户 用戶 使用 用于 用於 用来 需要 可以 能够 时候 非常 强大 实用 有用 好用 智能 高效 简单 更好 描述 待补充 示例
  轻松 輕鬆 方便 便捷 快速 生活 生产力 变得 更加 这里 這裡 此处 遇到 请求 要求 询问 提出 需求 想要 调用 适用 场景 情况 必要 任意 其他
  的 地 得 了 和 与 及 或 等 在 当 时 時 是 为 对 把 你 您 我 帮 做 写 很 能 可 本 该 此 让 讓 更 请 有 要 于 當`
    .split(/\s+/)
    .join('|'),
  'g',
);

/** Ways of saying when a skill applies. */
export const TRIGGER_CUES: readonly RegExp[] = [
  /\b(when|whenever|if|before|after|during|while|trigger\w*|keywords?|use cases?|for (any|all|tasks|requests|questions))\b/i,
  /\b(use[ds]?|useful|invoked?|activates?|activated|appl(y|ies)|load|reach for)( (this|it|the))?( skill)?( \w+ly)? (for|to|on|in|at|as)\b/i,
  /\b(use|invoke|load) (this|it|proactively)\b|(^|[.;:] )use\b|\b(ideal|best|perfect|suitable|suited|intended|designed|good) for\b/i,
  /\b(users?|you) (asks?|wants?|needs?|says?|mentions?|requests?)\b|\basked\b/i,
  /\b(run|call|apply) (this|it)( skill)? (on|for|at|to|with|against|once)\b|\b(on|upon) (every|each)\b|\bas soon as\b/i,
  /(使用|[调調启啟]用)([本此该該]|[这這][个個])技能|[即就则則便](使用|[调調启啟]用)|每[当當]|一旦/,
  /\b(cuando|quando|quand|lorsque|wenn|wanneer)\b/i,
  /(?<![实實同临臨及定小超耗即])[时時](?![间間序区长效])|[适適用]用?[于於]|[适適][用合]|[触觸][发發]|[场場]景|如果|[当當]用[户戶]|用[户戶](说|提|要|想|需|问)|关键词|[前后後](使用|调用)/,
];

/** What a template leaves where the description should be. */
export const PLACEHOLDER =
  /\bdescription (goes )?here\b|^\W*replace (this )?with (a |the |your )?description\b|(填写|填寫|输入|輸入)(你的)?技能的?(描述|说明|說明)[。.]?$/i;

export const CHINESE_FRAME =
  /[当當]?用[户戶](?:需要|想要|要求|要|想|提到|询问)|[当當]用[户戶]|[时時请請]?(?:使用|[调調]用)|[适適]?用[于於]|[本此该該]技能|需要|想要|有人|每[当當]|根[据據]|基[于於]/g;

const ENGLISH_FRAME =
  /\b(?:use[ds]?|using|this skill|helps?|ask(?:s|ed|ing)?|need(?:s|ed|ing)?|want(?:s|ed|ing)?|whenever|anytime|based on|(?:users?|(?:some|any)(?:one|body)) (?:asks?|wants?|needs?|says?|mentions?|requests?)|(?:some|any)(?:one|body|thing))\b/;

/** The frame that most descriptions put around their subject. A query that shares only this has not matched. */
export const DESCRIPTION_FRAME = new RegExp(`${ENGLISH_FRAME.source}|${CHINESE_FRAME.source}`, 'gi');
