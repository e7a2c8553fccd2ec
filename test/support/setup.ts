import fc from 'fast-check';

// Property tests are seeded, so a failure repeats. SEED=n explores further.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20261231) });
