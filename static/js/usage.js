// The usage page: the tables under its charts can be sorted.
import { on } from './page.js';

on('click', 'button.sort', async (button) => (await import('./table.js')).sort(button));
