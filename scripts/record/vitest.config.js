import tests from '../../vitest.config.js';

export default { test: { ...tests.test, include: ['scripts/record/story.ts'] } };
