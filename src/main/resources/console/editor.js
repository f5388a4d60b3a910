// The text editor, with each diagnostic at its place.
import { syncConfigMode } from './highlighting.js';
import { toneOf } from './parts.js';
import { html, useEffect, useRef } from './view.js';

function create(element) {
  ace.config.set('useStrictCSP', true);
  const editor = ace.edit(element, {
    theme: { cssClass: 'ace-sluice' },
    mode: syncConfigMode(),
    fontSize: 13,
    tabSize: 2,
    wrap: true,
    newLineMode: 'unix',
    showPrintMargin: false,
    showFoldWidgets: false,
    displayIndentGuides: false,
    // Tab moves past the editor until Enter is pressed, and Escape leaves it.
    enableKeyboardAccessibility: true,
  });
  editor.renderer.setScrollMargin(10, 10);
  editor.textInput.getElement().setAttribute('aria-label', 'Sync config');
  // These would fetch extensions that are not shipped. The browser's own keys work instead.
  editor.commands.removeCommands(['find', 'replace', 'gotoline', 'showSettingsMenu', 'openCommandPallete']);
  return editor;
}

function mark(session, problems) {
  const { Range } = ace.require('ace/range');
  const placed = problems
    .filter((problem) => problem.location)
    .map((problem) => {
      const { start_offset: start, end_offset: end } = problem.location;
      const range = Range.fromPoints(session.doc.indexToPosition(start), session.doc.indexToPosition(Math.max(end, start + 1)));
      return { range, tone: toneOf(problem), text: problem.message };
    });
  session.setAnnotations(placed.map(({ range, tone, text }) => ({ row: range.start.row, text, type: tone === 'fail' ? 'error' : 'warning' })));
  const markers = placed.map(({ range, tone }) => session.addMarker(range, `underline ${tone}`, 'text'));
  return () => markers.forEach((marker) => session.removeMarker(marker));
}

/** `cursor` is an object, so that asking for the same offset again moves there again. */
export function Editor({ text, problems, cursor, onChange }) {
  const holder = useRef();
  const editor = useRef();
  const changed = useRef();
  changed.current = onChange;
  useEffect(() => {
    editor.current = create(holder.current);
    editor.current.session.setValue(text);
    editor.current.on('change', () => changed.current(editor.current.getValue()));
    const observer = new ResizeObserver(() => editor.current.resize());
    observer.observe(holder.current);
    return () => {
      observer.disconnect();
      editor.current.destroy();
    };
  }, []);
  useEffect(() => mark(editor.current.session, problems ?? []), [problems]);
  useEffect(() => {
    if (!cursor) return;
    const { row, column } = editor.current.session.doc.indexToPosition(cursor.offset);
    editor.current.gotoLine(row + 1, column);
    editor.current.focus();
  }, [cursor]);
  return html`<div class="editor" ref=${holder}></div>`;
}
