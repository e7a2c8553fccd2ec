import type { StopCause } from './agent.ts';

const LOGIN = /\b40[123]\b|\/login|\blog ?in\b|\bsign in\b|unauthori[sz]ed|authenticat|api key|credit balance|billing/i;
const USAGE_LIMIT = /\b429\b|\b(?:usage|rate|session|weekly|your) limit|limit reached|quota/i;

/** For a program that gives only the words of its error. */
export const causeOf = (error: string): StopCause =>
  USAGE_LIMIT.test(error) ? 'usage-limit' : LOGIN.test(error) ? 'login' : 'api';
