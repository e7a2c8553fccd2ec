// The calls that a card has made since some time, and whose outcome will wake it as a message.
import type { Job } from './job.ts';
import type { Jobs } from './jobs.ts';
import type { Request } from './request.ts';
import type { Requests } from './requests.ts';

const isAwaited = ({ createdAt, ending }: Request | Job, since: number): boolean =>
  createdAt >= since && ending?.mail !== 'done' && ending?.mail !== 'written';

export const awaitedRequests = (requests: Requests, card: string, since: number): Request[] =>
  requests.unsettled().filter((request) => request.from === card && isAwaited(request, since));

export const awaitedJobs = (jobs: Jobs, card: string, since: number): Job[] =>
  jobs.unsettled().filter((job) => job.caller === card && isAwaited(job, since));
