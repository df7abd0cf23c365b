export async function migrate(): Promise<void> {}
