/** How many generated cases a slow property tries. `npm run test:unit` tries the first fifth of them. */
export const cases = (all: number) => (process.env.FEW_CASES ? Math.ceil(all / 5) : all);
