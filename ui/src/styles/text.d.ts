declare module "*.css?text" {
  const css: string;
  export default css;
}
declare module "*.css";
