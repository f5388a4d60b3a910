// Preact with tagged templates. It sets every interpolated value as text, never as markup.
export { html, render, useEffect, useRef, useState } from './lib/htm/standalone.module.js';
