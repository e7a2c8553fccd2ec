// All that reads transcripts, loaded when one is first read.
export { Excerpt } from './excerpt.ts';
export { matchesIn } from './search.ts';
export { StoredTranscript } from './stored.ts';
export { plainTextOf } from '../../agents/chat/plain-text.ts';
