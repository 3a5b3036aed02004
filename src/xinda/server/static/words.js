// All that the page says, in English and in Chinese.

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const WORDS = {
  motto: ["English into Chinese, offline, in your own terms", "离线英译中，术语由你定"],
  otherLanguage: ["中文", "English"],
  keyNeeded: ["This server needs its API key", "此服务器需要 API 密钥"],
  unlock: ["Unlock", "解锁"],
  unreachable: ["The server cannot be reached", "无法连接服务器"],
  english: ["English", "英文"],
  typeHere: ["Type or paste English here", "在此输入或粘贴英文"],
  characters: [(count) => plural(count, "character"), (count) => `${count} 个字符`],
  script: ["Kind of Chinese", "中文字形"],
  translation: ["Translation", "译文"],
  copy: ["Copy", "复制"],
  copied: ["Copied", "已复制"],
  placed: [
    (count, all) => `✓ ${count} of ${plural(all, "term")} in place`,
    (count, all) => `✓ ${all} 处术语，已采用 ${count} 处`,
  ],
  line: [(number) => `Line ${number}`, (number) => `第 ${number} 行`],
  term: ["Term", "术语"],
  forbidden: ["Forbidden word", "禁用译法"],
  near_miss: ["Almost a term", "疑似术语"],
  number: ["Number", "数字"],
  placeholder: ["Placeholder", "占位符"],
  tag: ["Tag", "标签"],
  repetition: ["Repetition", "重复"],
  omission: ["Omission", "漏译"],
  untranslated: ["Untranslated", "未翻译"],
  glossary: ["Glossary", "术语表"],
  noGlossary: ["None", "不使用"],
  firstGlossary: ["My terms", "我的术语"],
  new: ["New", "新建"],
  nameIt: ["Name of the new glossary", "新术语表的名称"],
  delete: ["Delete", "删除"],
  confirmDelete: [
    (name) => `Delete “${name}” for everyone who uses this server?`,
    (name) => `要删除“${name}”吗？此服务器的所有用户都将无法再使用它。`,
  ],
  import: ["Import", "导入"],
  imported: [(count) => `Imported ${plural(count, "term")}`, (count) => `已导入 ${count} 条术语`],
  export: ["Export", "导出"],
  format: ["Format to export", "导出格式"],
  sourceTerm: ["English term", "英文术语"],
  targetTerm: ["Chinese", "中文译名"],
  targetHeading: ["Chinese, with any alternatives after |", "中文译名，备选译名写在 | 之后"],
  targetHint: ["Chinese, or empty to keep it", "中文译名，留空则保留原文"],
  keptAsIs: ["kept in English", "保留原文"],
  never: [(words) => `never ${words}`, (words) => `禁用：${words}`],
  add: ["Add", "添加"],
  remove: [(term) => `Remove ${term}`, (term) => `删除 ${term}`],
  removed: [(term) => `Removed ${term}`, (term) => `已删除 ${term}`],
  filter: ["Find a term", "查找术语"],
  noTerms: ["Add a term, and every translation will use it.", "添加术语后，每处译文都会采用。"],
  terms: [(count) => plural(count, "term"), (count) => `${count} 条术语`],
  shown: [(count) => `the first ${count} are shown`, (count) => `显示前 ${count} 条`],
  serverTerms: [
    (count) => `${plural(count, "term")} of the server's own always apply`,
    (count) => `另有服务器的 ${count} 条术语始终生效`,
  ],
  files: ["Files", "文件"],
  dropHere: ["Drop a file here, or choose one", "将文件拖到此处，或点击选择"],
  formats: [
    "Word, Markdown, HTML, text, subtitles, PO, XLIFF or JSON",
    "Word、Markdown、HTML、文本、字幕、PO、XLIFF 或 JSON",
  ],
  tooLarge: [(size) => `The limit is ${size} MB`, (size) => `文件不能超过 ${size} MB`],
  queued: ["Waiting…", "排队中…"],
  translating: ["Translating…", "翻译中…"],
  done: [
    (count) => (count ? `${plural(count, "problem")} to review` : "All checks passed"),
    (count) => (count ? `${count} 处需要审校` : "全部检查通过"),
  ],
  download: ["Download", "下载"],
  report: ["Report", "报告"],
};

let isChinese = (localStorage.language ?? navigator.language).startsWith("zh");

export function say(name, ...values) {
  const words = WORDS[name][Number(isChinese)];
  return typeof words === "function" ? words(...values) : words;
}

export function switchLanguage() {
  isChinese = !isChinese;
  localStorage.language = isChinese ? "zh" : "en";
}

export function labelPage() {
  document.documentElement.lang = isChinese ? "zh-Hans" : "en";
  for (const node of document.querySelectorAll("[data-say], [data-hint], [data-label]")) {
    const { say: text, hint, label } = node.dataset;
    if (text) node.textContent = say(text);
    if (hint) node.placeholder = say(hint);
    if (label) node.ariaLabel = say(label);
  }
}
