// The page of a thread.
import './app.js';
import './composer.js';
import './transcript.js';
import { on } from './page.js';

on('click', '#share', () => import('./share-owner.js'));
on('click', '#mic', async () => (await import('./voice.js')).toggle());
if (sessionStorage.getItem('voice')) import('./voice.js').then((module) => module.resume());
