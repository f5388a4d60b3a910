// Ace's own YAML mode shows a query as one string. This one colours the SQL too.
const KEYWORDS =
  'select from where and or not in is null as join inner on case when then else end between cast true false like interval';

const RULES = [
  { token: 'comment', regex: /(?:^|\s)(?:#|--\s).*$/ },
  { token: ['text', 'key', 'text'], regex: /^(\s*(?:- )?)([\w.%-]+|"[^"]*")(:(?=\s|$))/ },
  { token: 'string', regex: /'(?:[^']|'')*'/ },
  { token: 'request', regex: /\b(?:auth|connection|subscription|request|token_parameters|user_parameters|bucket)\.\w+/ },
  { token: 'keyword', regex: `\\b(?:${KEYWORDS.replaceAll(' ', '|')})\\b`, caseInsensitive: true },
  { token: 'number', regex: /\b\d+(?:\.\d+)?\b/ },
];

export function syncConfigMode() {
  const { Mode } = ace.require('ace/mode/text');
  const { TextHighlightRules } = ace.require('ace/mode/text_highlight_rules');
  return Object.assign(new Mode(), {
    lineCommentStart: '#',
    HighlightRules: class extends TextHighlightRules {
      $rules = { start: RULES };
    },
    getNextLineIndent: (_, line, tab) => line.match(/^\s*/)[0] + (/[:|>]\s*$/.test(line) ? tab : ''),
  });
}
