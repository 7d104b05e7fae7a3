// The page of a thread.
import './app.js';
import './composer.js';
import './transcript.js';
